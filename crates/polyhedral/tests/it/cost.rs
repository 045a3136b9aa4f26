//! The cost function ranks trees that no tuner made.

use scoplab_enumeration::nest;
use scoplab_polyhedral::cost::{Lanes, Pricer};
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Band, Execution, Member, ScheduleTree};
use scoplab_presburger::Aff;

fn band(order: &[usize]) -> Band {
    let member = |&it: &usize| Member {
        coincident: true,
        ..Member::new("i", [(StatementId(0), Aff::dimension(it))].into())
    };
    Band { members: order.iter().map(member).collect(), permutable: true, child: Box::default() }
}

fn cycles(model: &Model, band: Band) -> f64 {
    Pricer::new(model, Default::default(), Lanes::Arithmetic)
        .unwrap()
        .cycles(&ScheduleTree::Band(band))
}

#[test]
fn rows_are_cheaper_than_columns_and_lanes_cheaper_still() {
    let model = nest(&["0 0 0 | [i, j] : 0 <= i, j < n | A[i,j] = B[i,j]"]);
    let mut in_lanes = band(&[0, 1]);
    in_lanes.members[1].execution = Execution::Vector { lanes: 4 };
    let [columns, rows, lanes] =
        [band(&[1, 0]), band(&[0, 1]), in_lanes].map(|it| cycles(&model, it));
    assert!(columns > 2.0 * rows && rows > lanes, "{columns} {rows} {lanes}");
}

#[test]
fn tiles_pay_only_where_the_data_outgrow_a_cache() {
    for (size, pays) in [(2000, true), (30, false)] {
        let model = nest(&[format!(
            "0 0 0 0 | [i, k, j] : 0 <= i, j, k < {size} | C[i,j] = C[i,j] A[i,k] B[k,j]"
        )]);
        let mut plain = band(&[0, 1, 2]);
        plain.members[2].execution = Execution::Vector { lanes: 4 };
        let tiled = plain.clone().tiled(&[32, 32, 256]);
        assert_eq!(cycles(&model, tiled) < cycles(&model, plain), pays, "{size}");
    }
}
