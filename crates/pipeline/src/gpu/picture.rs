//! The iterations of one launch, at sizes that fill a few tiles.

use scoplab_gpu::Kernel;
use scoplab_presburger::{Aff, Constraint, Optimum, Result, Set, budget};

use crate::Session;
use crate::report::{GpuLanguage, GpuPicture};

const BUDGET: u64 = 100_000_000;
/// Constant bounds may be far larger than a picture.
const MOST_TILES: i64 = 3;

impl Session {
    /// `kernel` counts those of all the regions of [`Session::gpu_mapping`]. The picture is empty
    /// where no sizes are found.
    pub fn gpu_picture(&self, force: bool, kernel: usize) -> GpuPicture {
        let (_, mapped) = self.gpu_mapped(&self.gpu_options(GpuLanguage::Wgsl, force));
        let kernel = mapped.as_ref().and_then(|it| it.kernels().nth(kernel));
        kernel
            .and_then(|it| budget::limit(BUDGET, || picture(it)).ok().flatten())
            .unwrap_or_default()
    }
}

fn range(set: &Set, value: &Aff) -> Result<[Option<i64>; 2]> {
    let number =
        |optimum: Optimum| if let Optimum::Value(it) = optimum { it.to_i64() } else { None };
    Ok([number(set.minimum(value)?), number(set.maximum(value)?)])
}

fn picture(kernel: &Kernel) -> Result<Option<GpuPicture>> {
    let Some((first, others)) = kernel.points.split_first().filter(|_| !kernel.axes.is_empty())
    else {
        return Ok(None);
    };
    let mut points =
        others.iter().try_fold(first.clone(), |all, set| all.union(set))?.coalesce()?;
    let tiles: Vec<i64> = kernel.axes.iter().map(|axis| axis.threads * axis.points).collect();
    let (host, mut values) = (kernel.host_loops.len(), Vec::new());
    let wanted = tiles.iter().take(2).max().map_or(1, |tile| tile * 5 / 2);
    let parameters = points.drop_unused_parameters().parameters().to_vec();
    let parameters = parameters.iter().map(|name| (name.to_string(), Aff::parameter(name), true));
    let loops =
        kernel.host_loops.iter().chain(kernel.axes.iter().map(|axis| &axis.name)).enumerate();
    let loops = loops.filter(|(at, _)| !(host..host + 2).contains(at));
    // The sizes come close to what is wanted, and a loop takes the middle of its range.
    for (name, value, is_size) in
        parameters.chain(loops.map(|(at, name)| (name.clone(), Aff::dimension(at), false)))
    {
        let [least, most] = range(&points, &value)?;
        let middle =
            least.zip(most).filter(|_| !is_size).map(|(least, most)| least + (most - least) / 2);
        let aim =
            middle.unwrap_or(wanted).min(most.unwrap_or(i64::MAX)).max(least.unwrap_or(i64::MIN));
        let above = points.constrain(&Constraint::non_negative(&value - aim));
        let [Some(chosen), _] = range(&above, &value)? else { return Ok(None) };
        points = points.constrain(&Constraint::zero(value - chosen));
        values.push(format!("{name} = {chosen}"));
    }
    let y = if tiles.len() > 1 { Aff::dimension(host + 1) } else { Aff::default() };
    let x = Aff::dimension(host);
    let ([Some(left), _], [Some(top), Some(bottom)]) = (range(&points, &x)?, range(&points, &y)?)
    else {
        return Ok(None);
    };
    let (reach, mut runs) = (MOST_TILES * tiles.iter().take(2).max().unwrap_or(&1), Vec::new());
    let parts = points
        .constrain(&Constraint::less(&x, &Aff::constant(left.saturating_add(reach))))
        .disjuncts()?;
    for row in top..=bottom.min(top.saturating_add(reach - 1)) {
        for part in &parts {
            let own = part.constrain(&Constraint::zero(&y - row)).to_relation();
            let [Some(first), Some(last)] = range(&own, &x)? else { continue };
            let step = own.stride(host)?.stride.to_i64().unwrap_or(1).max(1);
            let ends = (first..=last).step_by(step as usize).map(|at| [at, at]);
            let ends: Vec<_> = if step == 1 { vec![[first, last]] } else { ends.collect() };
            runs.extend(
                ends.into_iter().map(|[first, last]| [row, first, last].map(|it| it as i32)),
            );
        }
    }
    Ok(Some(GpuPicture { values, runs }))
}
