//! Many reports as one table: a row per name, a column per runtime, version and surface.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::compare::types_text;
use super::report::{ModelKind, Report, Status};
use crate::spec::shorthands::probe_command;
use crate::spec::{Contract, LIFECYCLE, scenario, version_in};

#[derive(Debug, Serialize)]
pub struct Matrix {
    pub subject: Subject,
    pub columns: Vec<Column>,
    pub scenarios: Vec<RowGroup<Row>>,
    /// By event, tool and variant, under the names that scenarios know them by, so that runtimes align.
    pub payloads: Vec<RowGroup<FieldRow>>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Runtimes,
    OwnHooks,
}

#[derive(Debug, Serialize)]
pub struct Column {
    pub runtime: String,
    pub version: String,
    pub surface: String,
    pub passed: usize,
    pub failed: usize,
    /// How many different things are wrong. One can fail several checks.
    pub faults: usize,
    /// The probe that gives this column, less `--scenario`. Made of known words only, as people will paste it.
    pub command: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct RowGroup<R> {
    pub name: String,
    /// One per column.
    pub tallies: Vec<Tally>,
    pub rows: Vec<R>,
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    /// Behaviours, or a payload's fields.
    pub seen: usize,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: String,
    /// Among the columns that have a result.
    pub differs: bool,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Serialize)]
pub struct FieldRow {
    pub name: String,
    pub differs: bool,
    /// Types, or nothing.
    pub cells: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Cell {
    pub kind: CellKind,
    pub observed: String,
    pub note: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CellKind {
    Pass,
    Fail,
    Behaviour,
    Skipped,
    #[default]
    Absent,
}

/// Each known runtime's contract and its variants, by id.
type Contracts<'a> = BTreeMap<&'a str, Vec<Arc<Contract>>>;

fn contracts(reports: &[Report]) -> Contracts<'_> {
    let load = |id| {
        let contract = Contract::load(id).ok()?;
        Some((id, [contract.load_variants().ok()?, vec![contract]].concat()))
    };
    let ids: BTreeSet<_> = reports.iter().map(|report| report.provider.as_str()).collect();
    ids.into_iter().filter_map(load).collect()
}

fn column(report: &Report, contracts: &Contracts) -> Column {
    let version = version_in(&report.runtime_version);
    let known_surface = ["exec", "headless", "tui", "app-server"].contains(&report.mode.as_str());
    let contract =
        if known_surface { contracts.get(report.provider.as_str()).and_then(|all| all.last()) } else { None };
    let live = report.model == ModelKind::Live;
    let failed = report.failures().count();
    Column {
        runtime: report.provider.clone(),
        command: version.as_ref().zip(contract).map(|(version, contract)| {
            let fetch =
                if contract.package.can_be_fetched() { format!(" --runtime-version {version}") } else { String::new() };
            format!(
                "{}{fetch} --surface {}{}",
                probe_command(&report.provider),
                report.mode,
                if live { " --live" } else { "" }
            )
        }),
        version: version.map_or(report.runtime_version.clone(), |version| version.to_string()),
        surface: if live { format!("{}, live", report.mode) } else { report.mode.clone() },
        passed: report.checks.len() - failed,
        failed,
        faults: report.faults(),
    }
}

fn cells(report: &Report) -> impl Iterator<Item = (&String, Cell)> {
    let checks = report.checks.iter().map(|check| {
        let kind = if check.status == Status::Pass { CellKind::Pass } else { CellKind::Fail };
        (
            &check.name,
            Cell {
                kind,
                observed: check.observed.clone(),
                note: format!("Expected {}. {}", check.expected, check.detail).trim_end().to_owned(),
            },
        )
    });
    let behaviours = report
        .behaviours
        .iter()
        .map(|(name, word)| (name, Cell { kind: CellKind::Behaviour, observed: word.clone(), note: String::new() }));
    let skips = report
        .skipped
        .iter()
        .map(|skip| (&skip.name, Cell { kind: CellKind::Skipped, observed: String::new(), note: skip.reason.clone() }));
    checks.chain(behaviours).chain(skips)
}

impl Matrix {
    pub fn new(mut reports: Vec<Report>) -> Self {
        reports.sort_by_cached_key(|report| {
            (
                report.provider.clone(),
                version_in(&report.runtime_version),
                !["exec", "headless"].contains(&report.mode.as_str()),
                report.mode.clone(),
            )
        });
        reports.dedup_by(|a, b| {
            (&a.provider, &a.runtime_version, &a.mode, a.model, &a.checks, &a.behaviours)
                == (&b.provider, &b.runtime_version, &b.mode, b.model, &b.checks, &b.behaviours)
        });
        let contracts = contracts(&reports);
        Self {
            subject: Subject::Runtimes,
            columns: reports.iter().map(|report| column(report, &contracts)).collect(),
            scenarios: scenario_groups(&reports),
            payloads: payload_groups(&reports, &contracts),
        }
    }
}

fn scenario_groups(reports: &[Report]) -> Vec<RowGroup<Row>> {
    let mut groups: IndexMap<&str, BTreeMap<&String, Vec<Cell>>> =
        scenario::ids().into_iter().map(|id| (id, BTreeMap::new())).collect();
    for (index, report) in reports.iter().enumerate() {
        for (name, cell) in cells(report) {
            let scenario = name
                .split_once('/')
                .map(|(id, _)| id)
                .filter(|id| report.scenarios.iter().any(|ran| ran == id))
                .unwrap_or(LIFECYCLE);
            groups.entry(scenario).or_default().entry(name).or_insert_with(|| vec![Cell::default(); reports.len()])
                [index] = cell;
        }
    }
    let owned = |rows: BTreeMap<&String, _>| rows.into_iter().map(|(name, cells)| (name.clone(), cells)).collect();
    let groups = groups.into_iter().map(|(name, rows)| grouped(name, owned(rows), reports.len()));
    groups.filter(|group| !group.rows.is_empty()).collect()
}

/// Leaves out the rows that have no result.
pub fn grouped(name: &str, rows: IndexMap<String, Vec<Cell>>, columns: usize) -> RowGroup<Row> {
    let row = |(name, cells): (String, Vec<Cell>)| {
        let results = cells.iter().filter(|cell| !matches!(cell.kind, CellKind::Skipped | CellKind::Absent));
        let distinct = results.map(|cell| (cell.kind == CellKind::Fail, &cell.observed)).collect::<BTreeSet<_>>().len();
        (distinct > 0).then_some(Row { name, differs: distinct > 1, cells })
    };
    let rows: Vec<Row> = rows.into_iter().filter_map(row).collect();
    let tally = |column: usize| {
        let count = |kind| rows.iter().filter(|row| row.cells[column].kind == kind).count();
        Tally { passed: count(CellKind::Pass), failed: count(CellKind::Fail), seen: count(CellKind::Behaviour) }
    };
    RowGroup { name: name.to_owned(), tallies: (0..columns).map(tally).collect(), rows }
}

/// Turns `Event:Tool@variant` into the same in the scenarios' words.
fn shared_name(key: &str, dialects: &[Arc<Contract>]) -> Option<String> {
    let (native, variant) = key.split_once('@').map_or((key, None), |(native, variant)| (native, Some(variant)));
    let (event, tool) = native.split_once(':').map_or((native, None), |(event, tool)| (event, Some(tool)));
    let contract = dialects.iter().find(|dialect| dialect.variant.as_deref() == variant)?;
    let mut name = contract.events.iter().find(|(_, known)| known.name == event)?.0.clone();
    if let Some(tool) = tool {
        let known = contract.tools.iter().find(|(_, known)| known.hook_names.iter().any(|name| name == tool));
        name += &format!(", {} tool", known.map_or(tool, |(key, _)| key));
    }
    name.extend(variant.map(|variant| format!(", @{variant}")));
    Some(name)
}

fn payload_groups(reports: &[Report], contracts: &Contracts) -> Vec<RowGroup<FieldRow>> {
    let mut groups: BTreeMap<String, BTreeMap<&String, Vec<BTreeSet<_>>>> = BTreeMap::new();
    for (index, report) in reports.iter().enumerate() {
        let dialects = contracts.get(report.provider.as_str()).map_or(&[][..], Vec::as_slice);
        for (key, shape) in report.payloads.values().flatten() {
            let fields = groups.entry(shared_name(key, dialects).unwrap_or(key.clone())).or_default();
            for (pointer, types) in shape {
                fields.entry(pointer).or_insert_with(|| vec![BTreeSet::new(); reports.len()])[index].extend(types);
            }
        }
    }
    let group = |(name, fields): (String, BTreeMap<&String, Vec<BTreeSet<_>>>)| {
        let seen = |column: usize| fields.values().filter(|cells| !cells[column].is_empty()).count();
        let tallies: Vec<_> =
            (0..reports.len()).map(|column| Tally { seen: seen(column), ..Tally::default() }).collect();
        let row = |(pointer, cells): (&&String, &Vec<BTreeSet<_>>)| {
            let with_the_event = cells.iter().zip(&tallies).filter(|(_, tally)| tally.seen > 0);
            let differs = with_the_event.map(|(types, _)| types).collect::<BTreeSet<_>>().len() > 1;
            FieldRow { name: (*pointer).clone(), differs, cells: cells.iter().map(types_text).collect() }
        };
        RowGroup { name, rows: fields.iter().map(row).collect(), tallies }
    };
    groups.into_iter().map(group).collect()
}
