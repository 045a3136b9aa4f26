use scoplab_frontend::program_of;
use scoplab_ir::{Program, verify};
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::generate::generate;
use scoplab_presburger::{Map, Set};
use scoplab_scop::{
    Assumption, Detection, Options, Parallelism, Pass, Scop, Selection, SourceLoop, detect, rebuild,
};

pub fn detection_with(text: &str, options: Options) -> Detection {
    detect(&program_of(text), &options, Selection::ALL)
}

/// The last SCoP: that of the kernel, which follows its helpers.
pub fn scop_with(text: &str, options: Options) -> Scop {
    let mut detection = detection_with(text, options);
    detection.scops.pop().unwrap_or_else(|| panic!("no SCoP: {:?}", detection.rejections))
}

pub fn scop_of(text: &str) -> Scop {
    scop_with(text, Options::default())
}

pub fn statements(scop: &Scop) -> Vec<String> {
    scop.model.statement_ids().map(|id| scop.statement_text(id)).collect()
}

pub fn assumptions(scop: &Scop) -> Vec<String> {
    let text = |assumed: &Assumption| format!("{}: {}", assumed.kind.name(), assumed.condition);
    scop.assumptions.iter().map(text).collect()
}

#[track_caller]
pub fn assert_set(found: &Set, expected: &str) {
    assert!(found.is_equal(&expected.parse().unwrap()).unwrap(), "{found} is not {expected}");
}

#[track_caller]
pub fn assert_map(found: &Map, expected: &str) {
    assert!(found.is_equal(&expected.parse().unwrap()).unwrap(), "{found} is not {expected}");
}

pub fn parallelism(detection: &Detection, source: &SourceLoop) -> Option<Parallelism> {
    let (index, id) = source.modelled?;
    let scop = &detection.scops[index];
    let dependences = Dependences::compute(&scop.model, &Default::default()).unwrap();
    Some(Parallelism::of(&scop.carried_by(&dependences, id).unwrap()))
}

pub fn after_passes(scops: &[Scop], passes: &[Pass]) -> Vec<Scop> {
    let mut scops = scops.to_vec();
    for scop in &mut scops {
        passes.iter().for_each(|pass| drop(pass.run(scop)));
    }
    scops
}

/// The program with loops generated for each SCoP, in the order of the source.
pub fn regenerated(program: &Program, scops: &[Scop]) -> Program {
    let scops: Vec<&Scop> = scops.iter().filter(|scop| scop.obstacle.is_none()).collect();
    let loops: Vec<_> =
        scops.iter().map(|scop| generate(&scop.model, &scop.model.schedule).unwrap()).collect();
    let rebuilt = rebuild(program, &scops.into_iter().zip(&loops).collect::<Vec<_>>());
    verify(&rebuilt).unwrap();
    rebuilt
}
