//! `stdlib.h`: allocation, conversions, arithmetic, random numbers, sorting and searching.

use scoplab_ir::{FloatType, IntType};

use crate::call::{Call, EINVAL, ENOMEM, ERANGE, Handler, Outcome};
use crate::number::{Integer, Real};
use crate::{Stop, random};

/// More than this fails on any x86-64 machine, so the program is told. Less is up to the host.
const ADDRESS_SPACE: u64 = 1 << 47;

const MALLOC_ALIGNMENT: u64 = 16;

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "malloc" => |c| allocate(c, c.word(0)?, MALLOC_ALIGNMENT),
        "calloc" => allocate_zeroed,
        "realloc" => reallocate,
        "aligned_alloc" | "memalign" => |c| allocate(c, c.word(1)?, c.word(0)?),
        "posix_memalign" => allocate_posix,
        "free" => |c| release(c, c.word(0)?),
        "abs" => |c| absolute(c, IntType::I32),
        "labs" | "llabs" | "imaxabs" => |c| absolute(c, IntType::I64),
        "div" => |c| divide(c, IntType::I32),
        "ldiv" | "lldiv" => |c| divide(c, IntType::I64),
        "atoi" | "atol" | "atoll" => |c| parse_integer(c, 0, 10, true),
        "strtol" | "strtoll" | "strtoimax" => |c| parse_integer(c, c.word(1)?, c.int(2)?, true),
        "strtoul" | "strtoull" | "strtoumax" => |c| parse_integer(c, c.word(1)?, c.int(2)?, false),
        "atof" => |c| parse_real(c, 0, FloatType::F64),
        "strtod" => |c| parse_real(c, c.word(1)?, FloatType::F64),
        "strtof" => |c| parse_real(c, c.word(1)?, FloatType::F32),
        "rand" | "random" => |c| Ok(c.host.library().random.random().into()),
        "srand" | "srandom" => |c| seed(c, random::Generators::seed),
        "srand48" => |c| seed(c, random::Generators::seed48),
        "lrand48" => |c| Ok(c.host.library().random.next48() >> 17),
        "drand48" => |c| Ok(libm::scalbn(c.host.library().random.next48() as f64, -48).to_bits()),
        "rand_r" => |c| {
            let mut state = c.load_int(c.word(0)?)? as u32;
            let result = random::reentrant(&mut state);
            c.store(c.word(0)?, state.into(), 4).map(|()| result.into())
        },
        "qsort" => sort,
        "bsearch" => search,
        _ => return None,
    })
}

fn allocate(call: &mut Call, size: u64, alignment: u64) -> Outcome {
    if size.max(alignment) >= ADDRESS_SPACE {
        return call.fail(ENOMEM, 0);
    }
    call.host.allocate(size, alignment.next_power_of_two())
}

fn allocate_zeroed(call: &mut Call) -> Outcome {
    let size = call.word(0)?.saturating_mul(call.word(1)?);
    let address = allocate(call, size, MALLOC_ALIGNMENT)?;
    if address != 0 {
        call.host.fill(address, 0, size)?;
    }
    Ok(address)
}

fn allocate_posix(call: &mut Call) -> Outcome {
    let (alignment, size) = (call.word(1)?, call.word(2)?);
    if !alignment.is_power_of_two() || alignment < 8 {
        return Ok(EINVAL as u64);
    }
    match allocate(call, size, alignment)? {
        0 => Ok(ENOMEM as u64),
        address => call.store(call.word(0)?, address, 8).map(|()| 0),
    }
}

fn release(call: &mut Call, address: u64) -> Outcome {
    if address != 0 {
        call.host.release(address)?;
    }
    Ok(0)
}

fn reallocate(call: &mut Call) -> Outcome {
    let (old, size) = (call.word(0)?, call.word(1)?);
    if old == 0 {
        return allocate(call, size, MALLOC_ALIGNMENT);
    }
    if size == 0 {
        return release(call, old);
    }
    let kept = call.host.allocated_size(old)?.min(size);
    let new = allocate(call, size, MALLOC_ALIGNMENT)?;
    if new != 0 {
        call.host.copy(new, old, kept)?;
        call.host.release(old)?;
    }
    Ok(new)
}

fn absolute(call: &mut Call, ty: IntType) -> Outcome {
    let value = ty.convert(call.word(0)?.into());
    if value == ty.min_value() {
        return Err(Stop::Undefined(format!("the absolute value of {value} overflows")));
    }
    Ok(value.unsigned_abs() as u64)
}

fn divide(call: &mut Call, ty: IntType) -> Outcome {
    let (result, bytes) = (call.word(0)?, ty.bytes());
    let (dividend, divisor) = (ty.convert(call.word(1)?.into()), ty.convert(call.word(2)?.into()));
    let Some(quotient) = dividend.checked_div(divisor).filter(|&value| value <= ty.max_value())
    else {
        return Err(Stop::Undefined(format!("{dividend} cannot be divided by {divisor}")));
    };
    call.store(result, quotient as u64, bytes as usize)?;
    call.store(result + bytes, (dividend % divisor) as u64, bytes as usize).map(|()| 0)
}

/// Stores where the number ends at `end`, unless that is null.
fn report_end(call: &mut Call, end: u64, length: usize) -> Result<(), Stop> {
    if end == 0 { Ok(()) } else { call.store(end, call.word(0)? + length as u64, 8) }
}

fn parse_integer(call: &mut Call, end: u64, base: i32, signed: bool) -> Outcome {
    if !matches!(base, 0 | 2..=36) {
        return call.fail(EINVAL, 0);
    }
    let number = Integer::parse(&call.string(0)?, base as u32);
    report_end(call, end, number.length)?;
    number.bits(signed).or_else(|limit| call.fail(ERANGE, limit))
}

fn parse_real(call: &mut Call, end: u64, ty: FloatType) -> Outcome {
    let number = Real::parse(&call.string(0)?, ty);
    report_end(call, end, number.length)?;
    if number.out_of_range { call.fail(ERANGE, number.bits) } else { Ok(number.bits) }
}

fn seed(call: &mut Call, seed: fn(&mut random::Generators, u32)) -> Outcome {
    let value = call.word(0)? as u32;
    seed(&mut call.host.library().random, value);
    Ok(0)
}

/// A merge sort, which keeps equal elements in order as glibc's does.
fn sort(call: &mut Call) -> Outcome {
    let (base, count, size, compare) = (call.word(0)?, call.word(1)?, call.word(2)?, call.word(3)?);
    if count < 2 || size == 0 {
        return Ok(0);
    }
    let total = count.saturating_mul(size);
    let unsorted = call.host.allocate(total, MALLOC_ALIGNMENT)?;
    call.host.copy(unsorted, base, total)?;
    let elements: Vec<u64> = (0..count).map(|index| unsorted + index * size).collect();
    for (index, element) in merge_sort(call, compare, &elements)?.into_iter().enumerate() {
        call.host.copy(base + index as u64 * size, element, size)?;
    }
    release(call, unsorted)
}

// The standard library's sorts can't stop midway, and may panic on an inconsistent order.
fn merge_sort(call: &mut Call, compare: u64, elements: &[u64]) -> Result<Vec<u64>, Stop> {
    if elements.len() < 2 {
        return Ok(elements.to_vec());
    }
    let (left, right) = elements.split_at(elements.len() / 2);
    let (left, right) = (merge_sort(call, compare, left)?, merge_sort(call, compare, right)?);
    let (mut left, mut right) = (left.as_slice(), right.as_slice());
    let mut merged = Vec::with_capacity(elements.len());
    while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
        let in_order = call.host.call(compare, &[first, second])? <= 0;
        merged.extend(if in_order { &mut left } else { &mut right }.split_off_first());
    }
    merged.extend(left.iter().chain(right));
    Ok(merged)
}

fn search(call: &mut Call) -> Outcome {
    let (key, base, size, compare) = (call.word(0)?, call.word(1)?, call.word(3)?, call.word(4)?);
    let (mut low, mut high) = (0, call.word(2)?);
    while low < high {
        let middle = low.midpoint(high);
        let element = base.wrapping_add(middle.wrapping_mul(size));
        match call.host.call(compare, &[key, element])? {
            0 => return Ok(element),
            ..0 => high = middle,
            _ => low = middle + 1,
        }
    }
    Ok(0)
}
