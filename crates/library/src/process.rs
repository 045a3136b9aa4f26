//! Ending the program, clocks, and what it may ask of the machine: one thread on one processor,
//! with an empty environment.

use crate::Stop;
use crate::call::{Call, EINVAL, Handler, MINUS_ONE, Outcome};

const PAGE_BYTES: u64 = 4096;
const SC_PAGESIZE: i32 = 30;
const SC_NPROCESSORS_ONLN: i32 = 84;
const RUSAGE_BYTES: u64 = 144;

/// Whether glibc's function of this name would answer otherwise than ours, or skip exit handlers.
pub fn asks_the_machine(name: &str) -> bool {
    let same = ["exit", "abort", "__assert_fail", "atexit", "__errno_location", "difftime"];
    find(name).is_some() && !same.contains(&name)
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "exit" => |c| {
            let status = c.int(0)?;
            Err(crate::exit(c.host, status))
        },
        "_Exit" | "_exit" => |c| Err(Stop::Exit(c.int(0)?)),
        "abort" => |_| Err(Stop::Abort("the program called `abort`".into())),
        "__assert_fail" => |c| {
            let condition = String::from_utf8_lossy(&c.string(0)?).into_owned();
            Err(Stop::Abort(format!("the assertion `{condition}` failed")))
        },
        crate::wasm::STACK_OVERFLOW => |_| {
            let limit = crate::wasm::STACK.len() >> 20;
            Err(Stop::Limit(format!("stack overflow: local variables pass {limit} MiB")))
        },
        "atexit" => |c| {
            let handler = c.word(0)?;
            c.host.library().exit_handlers.push(handler);
            Ok(0)
        },
        "__errno_location" => |c| c.errno_address(),
        "clock" => |c| Ok((c.host.system().seconds() * 1e6) as u64),
        "omp_get_wtime" => |c| Ok(c.host.system().seconds().to_bits()),
        "time" => |c| {
            let seconds = c.host.system().seconds() as u64;
            match c.word(0)? {
                0 => Ok(seconds),
                address => c.store(address, seconds, 8).map(|()| seconds),
            }
        },
        "difftime" => |c| Ok((c.word(0)?.wrapping_sub(c.word(1)?) as i64 as f64).to_bits()),
        "gettimeofday" => |c| store_time(c, c.word(0)?, 1e6),
        "clock_gettime" => |c| store_time(c, c.word(1)?, 1e9),
        "timespec_get" => |c| store_time(c, c.word(0)?, 1e9).and(c.word(1)),
        "getrusage" => |c| {
            c.host.fill(c.word(1)?, 0, RUSAGE_BYTES)?;
            store_time(c, c.word(1)?, 1e6)
        },
        "getpagesize" => |_| Ok(PAGE_BYTES),
        "sysconf" => |c| match c.int(0)? {
            SC_PAGESIZE => Ok(PAGE_BYTES),
            SC_NPROCESSORS_ONLN => Ok(1),
            _ => c.fail(EINVAL, MINUS_ONE),
        },
        "getpid" | "omp_get_num_threads" | "omp_get_num_procs" => |_| Ok(1),
        // No signal ever arrives, so a handler is never called.
        "signal" => |_| Ok(0),
        "getenv" | "sleep" | "usleep" => |_| Ok(0),
        "sched_get_priority_max" | "sched_setscheduler" | "sched_yield" => |_| Ok(0),
        "omp_get_thread_num" | "omp_in_parallel" => |_| Ok(0),
        "omp_get_max_threads" => |c| Ok(c.host.library().threads_asked_for.max(1) as u64),
        "omp_set_num_threads" => |c| {
            c.host.library().threads_asked_for = c.int(0)?;
            Ok(0)
        },
        "omp_set_dynamic" | "GOMP_barrier" | "GOMP_critical_start" | "GOMP_critical_end" => {
            |_| Ok(0)
        }
        _ => return None,
    })
}

/// Fills a `timeval` or a `timespec`: whole seconds, then the rest in parts of a second.
fn store_time(call: &mut Call, address: u64, parts: f64) -> Outcome {
    let seconds = call.host.system().seconds();
    call.store(address, seconds as u64, 8)?;
    call.store(address.wrapping_add(8), (seconds.fract() * parts) as u64, 8).map(|()| 0)
}
