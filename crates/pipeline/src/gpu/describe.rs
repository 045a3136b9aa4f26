//! The mapping as a report.

use scoplab_gpu::{AccessNote, Download, Estimate, Kernel, Memory, Pattern, Region, Transfer};

use crate::Session;
use crate::report::*;

impl Session {
    /// The mapping that WGSL is printed from.
    pub fn gpu_mapping(&self, force: bool) -> GpuMapping {
        let (diagnostics, mapped) = self.gpu_mapped(&self.gpu_options(GpuLanguage::Wgsl, force));
        let mut report = GpuMapping { diagnostics, ..GpuMapping::default() };
        let Some(mapped) = mapped else { return report };
        let needs_float = self.shader_of(&mapped, &mut report.obstacles).needs_float;
        report.to_float = report
            .obstacles
            .first()
            .filter(|_| needs_float)
            .and_then(|it| self.to_float(&it.range));
        report.can_force =
            mapped.refusals.iter().any(|it| it.help.as_deref() == Some(scoplab_gpu::FORCE_HELP));
        report.regions = mapped.regions.iter().map(|region| self.gpu_region(region)).collect();
        report
    }

    fn gpu_region(&self, region: &Region) -> GpuRegion {
        GpuRegion {
            function: self.program().functions[region.function].name.clone(),
            range: self.range(region.span),
            verdict: verdict(region),
            transfers: region.transfers.iter().map(transfer).collect(),
            kernels: region.kernels.iter().map(|kernel| self.gpu_kernel(kernel)).collect(),
        }
    }

    fn gpu_kernel(&self, kernel: &Kernel) -> GpuKernel {
        let axes = kernel.axes.iter().map(|axis| GpuAxis {
            name: axis.name.clone(),
            threads: axis.threads as u32,
            points: axis.points as u32,
            workgroups: axis.workgroups as u32,
            reduces: axis.reduces,
        });
        let mut accesses = Vec::new();
        for access in kernel.accesses.iter().map(|note| self.gpu_access(note)) {
            accesses.extend((!accesses.contains(&access)).then_some(access));
        }
        GpuKernel {
            name: kernel.name.clone(),
            range: self.range(kernel.span),
            host_loops: kernel.host_loops.clone(),
            axes: axes.collect(),
            shared_bytes: kernel.shared_bytes() as u32,
            accesses,
        }
    }

    fn gpu_access(&self, note: &AccessNote) -> GpuAccess {
        GpuAccess {
            text: scoplab_scop::excerpt(self.sources(), note.span),
            range: self.range(note.span),
            is_write: note.is_write,
            memory: match note.memory {
                Memory::Global => "global",
                Memory::Shared => "shared",
                Memory::Register => "register",
                Memory::Argument => "argument",
            },
            pattern: match note.pattern {
                Pattern::Coalesced => "coalesced",
                Pattern::Broadcast => "broadcast",
                Pattern::Strided => "strided",
                Pattern::Irregular => "irregular",
            },
        }
    }
}

fn verdict(Region { estimate, break_even, .. }: &Region) -> String {
    let Estimate { host, kernels, .. } = *estimate;
    match break_even {
        _ if kernels >= host => {
            "The cost model expects the kernels alone to be slower than the CPU.".into()
        }
        _ if !estimate.gains() => {
            "The cost model expects the transfers to outweigh the gain.".into()
        }
        Some(size) => format!(
            "The cost model expects a gain, transfers included, once a size exceeds {size}."
        ),
        None => "The cost model expects a gain, transfers included.".into(),
    }
}

fn transfer(Transfer { array, upload, download }: &Transfer) -> GpuTransfer {
    let note = match download {
        Download::None | Download::Whole => None,
        Download::Elements => Some("only the elements that the loops write"),
        Download::Marked => Some("only the elements that a kernel has marked as written"),
    };
    let download = *download != Download::None;
    GpuTransfer { array: array.clone(), upload: *upload, download, note: note.map(String::from) }
}
