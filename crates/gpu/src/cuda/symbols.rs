//! Names that C leaves free, but C++ or the headers that nvcc always includes do not.

use std::collections::BTreeSet;

use scoplab_ir::{
    Body, FunctionId, GlobalId, Initializer, Linkage, MathFunction, Program, Type, print, words,
};
use scoplab_lean::LeanCollect;

use crate::text::identifier;

const KEYWORDS: &str = "alignas alignof and and_eq asm bitand bitor bool catch char16_t char32_t \
    char8_t class co_await co_return co_yield compl concept const_cast consteval constexpr \
    constinit decltype delete dynamic_cast explicit export false friend linux mutable namespace \
    new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast \
    requires static_assert static_cast template this thread_local throw true try typeid typename \
    typeof unix using virtual wchar_t xor xor_eq alloca assert errno offsetof";

/// With C linkage, beyond those of the C library.
const SYMBOLS: &str = "main min max umin umax llmin llmax ullmin ullmax norm normf norm3d norm4d \
    rnorm rnormf rhypot rsqrt rsqrtf rcbrt normcdf normcdfinv erfinv erfcinv erfcx sinpi cospi \
    sincos sincosf sincospi exp10 exp10f fdivide fdividef clock64 saturate threadIdx blockIdx \
    blockDim gridDim warpSize";

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

pub fn is_reserved_in_kernel(name: &str) -> bool {
    is_in(KEYWORDS, name)
        || is_in("min max threadIdx blockIdx dim3 INFINITY NAN cudaLaunchKernel", name)
        || MathFunction::from_c_name(name).is_some()
        || name.starts_with("scoplab_") && super::RUNTIME.contains(&format!("{name}("))
}

/// Gives other names to what needs them. A symbol that other files see keeps its own for the
/// linker, by a declaration that this returns.
pub fn rename(program: &mut Program, provided: &[FunctionId]) -> Vec<String> {
    let mut taken: BTreeSet<String> = names(program).cloned().lean_collect();
    let mut other = |name: &mut String| {
        let old = name.clone();
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        old
    };
    let variables = program
        .functions
        .values_mut()
        .flat_map(|it| &mut it.body)
        .flat_map(|it| it.variables.values_mut());
    variables.filter(|it| is_in(KEYWORDS, &it.name)).for_each(|it| it.name.push('_'));
    let (mut declarations, mut tags) = (Vec::new(), BTreeSet::new());
    for record in program.records.values_mut().filter(|it| it.library_name.is_none()) {
        record
            .fields
            .iter_mut()
            .filter(|it| is_in(KEYWORDS, &it.name))
            .for_each(|it| drop(other(&mut it.name)));
        // In C++ a tag is also a name for the type, beside those of functions and typedefs.
        let tag = record.name.get_or_insert_with(|| "unnamed".into());
        while is_in(KEYWORDS, tag) || print::is_library_name(tag) || !tags.insert(tag.clone()) {
            tag.push('_');
        }
        declarations.push(format!("{} {tag};", if record.is_union { "union" } else { "struct" }));
    }
    let clashes = |name: &str, linkage| {
        linkage != Linkage::Library
            && (is_in(KEYWORDS, name) || is_in(SYMBOLS, name) || print::is_library_name(name))
    };
    let mut labelled = Vec::new();
    for id in program.functions.ids().filter(|id| !provided.contains(id)) {
        let function = &mut program.functions[id];
        if clashes(&function.name, function.linkage) {
            let (symbol, ty) =
                (other(&mut function.name), Type::Function(function.signature.clone().into()));
            labelled.extend(
                (function.linkage == Linkage::External)
                    .then(|| (function.name.clone(), symbol, ty, "")),
            );
        }
    }
    for global in program.globals.values_mut().filter(|it| clashes(&it.name, it.linkage)) {
        let (symbol, class) = (
            other(&mut global.name),
            if global.attributes.thread_local { "extern __thread " } else { "extern " },
        );
        labelled.extend(
            (global.linkage == Linkage::External)
                .then(|| (global.name.clone(), symbol, global.ty.clone(), class)),
        );
    }
    let labelled = labelled.iter().map(|(name, symbol, ty, class)| {
        format!(
            "{class}{} __asm__(\"{symbol}\");",
            print::declaration(program, &Body::default(), ty, name)
        )
    });
    let labelled: Vec<String> = labelled.collect();
    declarations.retain(|tag| labelled.iter().any(|it| it.contains(tag.trim_end_matches(';'))));
    [declarations, labelled].concat()
}

fn names(program: &Program) -> impl Iterator<Item = &String> {
    let bodies = program.functions.values().flat_map(|it| &it.body);
    let records = program.records.values().filter(|it| it.library_name.is_none());
    (program.functions.values().filter(|it| it.linkage != Linkage::Library).map(|it| &it.name))
        .chain(
            program.globals.values().filter(|it| it.linkage != Linkage::Library).map(|it| &it.name),
        )
        .chain(bodies.flat_map(|body| body.variables.values().map(|it| &it.name)))
        .chain(
            records.flat_map(|record| record.fields.iter().map(|it| &it.name).chain(&record.name)),
        )
}

/// The names in some text that a header may have defined, such as `M_PI`. The printers may have
/// added a number to one of the program's.
pub fn possible_macros<'t>(program: &Program, texts: [&'t str; 2]) -> BTreeSet<&'t str> {
    let own: BTreeSet<&str> = names(program).map(String::as_str).lean_collect();
    let is_upper = |name: &str| {
        name.len() > 2 && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
    };
    let stem =
        |name: &'t str| name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('_');
    let is_own = |name: &'t str| {
        own.contains(name) || stem(name).is_some_and(|it| it.len() > 1 && own.contains(it))
    };
    texts.into_iter().flat_map(words).filter(|name| is_upper(name) && is_own(name)).lean_collect()
}

/// C++ cannot declare a `static` object before its definition, which an earlier initializer needs.
/// These become external, under names of their own, for an unnamed namespace to hide.
pub fn export_early_statics(program: &mut Program) -> Vec<GlobalId> {
    let mut early = BTreeSet::new();
    for (id, global) in program.globals.iter() {
        let mut note = |_, _: &Type, leaf: &Initializer| match *leaf {
            Initializer::Address(other, _) if other > id => drop(early.insert(other)),
            _ => {}
        };
        global
            .initializer
            .iter()
            .for_each(|it| it.for_each_leaf(&global.ty, 0, &program.records, &mut note));
    }
    early.retain(|&id| {
        program.globals[id].linkage == Linkage::Internal && !program.globals[id].is_string_literal
    });
    for &id in &early {
        let global = &mut program.globals[id];
        (global.name, global.linkage) =
            (format!("{}_static{}", identifier(&global.name), id.0), Linkage::External);
    }
    early.into_iter().collect()
}
