//! Reading classifier rules from CSV or JSON, as exported or as edited.

use serde::Deserialize;

use super::controller::{read_document, to_whole_number};
use super::source::{MAX_DATA_SIZE, Source};
use super::table::decode_table;
use super::yaml::from_tree;
use crate::action_selection::{Classifiers, Condition, GoalTaskConfig, Links, Origin, Rule, Sign};
use crate::simd::iterate_bits;
use crate::validation::{Context, Error, Name, Result, bail, ensure, truncate_text, unknown_name_error};

const MAX_RULES: usize = 10_000;
const MAX_STRENGTH: f64 = 1e12;

pub fn read_rules(source: &Source, config: &GoalTaskConfig) -> Result<Classifiers> {
    let read = || {
        let mut classifiers = Classifiers::create_empty(config.action_set.layout, &config.settings);
        let is_json = source.get_path().is_none() || source.has_extension(&["json"]);
        let rules = if is_json {
            read_rule_document(source, config, &classifiers)?
        } else {
            read_rule_table(source, config)?
        };
        ensure!(
            (1..=MAX_RULES).contains(&rules.len()),
            "it has {} rules; give 1 to {MAX_RULES}",
            rules.len()
        );
        for (id, rule) in rules {
            classifiers.add_with_id(id, rule);
        }
        Ok(classifiers)
    };
    read().context(source)
}

/// Spaces between symbols keep a spreadsheet from reading them as a number.
fn split_symbols(text: &str, expected: usize) -> Result<Vec<char>> {
    let symbols: Vec<char> =
        text.chars().filter(|symbol| !symbol.is_whitespace() && *symbol != '\'').collect();
    ensure!(
        symbols.len() == expected,
        "`{}` has {} symbols, and this action network needs {expected}; if a spreadsheet has made it a number, write spaces between the symbols",
        truncate_text(text),
        symbols.len()
    );
    Ok(symbols)
}

fn parse_condition(text: &str, config: &GoalTaskConfig) -> Result<Condition> {
    let (layout, mut condition) = (config.action_set.layout, Condition::from_message(0, 0));
    for (proposition, symbol) in iterate_bits(layout).zip(split_symbols(text, layout.count_ones() as usize)?)
    {
        ensure!("01#".contains(symbol), "`{}` is not 0, 1 or #", truncate_text(&symbol.to_string()));
        condition.set(proposition, (symbol != '#').then_some(symbol == '1'));
    }
    Ok(condition)
}

fn parse_links(text: &str, config: &GoalTaskConfig) -> Result<Links> {
    let mut links = Links::empty(config.action_set.network.actions.len());
    for ((from, to, sign), symbol) in links.list_slots().zip(split_symbols(text, links.list_slots().count())?)
    {
        ensure!("01".contains(symbol), "`{}` is not 0 or 1", truncate_text(&symbol.to_string()));
        links.set(from, to, sign, symbol == '1');
    }
    Ok(links)
}

fn check_strength(strength: f64) -> Result<f64> {
    ensure!(
        (0.0..=MAX_STRENGTH).contains(&strength),
        "{strength} is not allowed; give a number from 0 to {MAX_STRENGTH}"
    );
    Ok(strength)
}

/// Symbols are read by position. Renaming is harmless, but a name at another index would change what a rule means.
fn check_order(cell: &str, expected: &[&str]) -> Result<()> {
    let has_moved =
        |(index, name): (usize, &str)| expected.contains(&name) && expected.get(index) != Some(&name);
    ensure!(
        cell == expected.join(", ") || !cell.split(',').map(str::trim).enumerate().any(has_moved),
        "the rule was written for another order than this action network's, which is {}",
        expected.join(", ")
    );
    Ok(())
}

/// `condition`, `links` and `strength` define a rule. `symbols` and `actions` are checked if they are there.
fn read_rule_table(source: &Source, config: &GoalTaskConfig) -> Result<Vec<(Option<u32>, Rule)>> {
    let Some((header, rows)) = decode_table(&source.read_text(MAX_DATA_SIZE)?, "condition") else {
        bail!(
            "it has no header with a `condition` column; `export --what rules` writes a table to start from"
        )
    };
    let orders = config.action_set.list_symbol_orders();
    let read_row = |row: &csv::StringRecord| {
        let get_cell = |name: &str| {
            header
                .iter()
                .position(|column| column == name)
                .and_then(|index| row.get(index))
                .ok_or_else(|| Error::Input(format!("the row has no `{name}` cell")))
        };
        for (column, expected) in ["symbols", "actions"].into_iter().zip(&orders) {
            check_order(get_cell(column).unwrap_or_default(), expected).context(column)?;
        }
        let (condition, links) = (
            parse_condition(get_cell("condition")?, config).context("condition")?,
            parse_links(get_cell("links")?, config).context("links")?,
        );
        let text = get_cell("strength")?;
        let is_ambiguous = text.split_once(',').is_some_and(|(whole, digits)| {
            digits.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0"
        });
        ensure!(
            !is_ambiguous,
            "strength: `{text}` may have a decimal comma or a thousands separator; write it with a decimal point"
        );
        let strength = text
            .replace(',', ".")
            .parse()
            .map_err(|_| Error::Input(format!("strength: `{}` is not a number", truncate_text(text))))?;
        Ok((
            get_cell("id").ok().and_then(|id| id.parse().ok()).and_then(to_whole_number),
            Rule::new(condition, links, check_strength(strength).context("strength")?, Origin::Imported),
        ))
    };
    rows.iter()
        .take(MAX_RULES + 1)
        .map(|(line, row)| read_row(row).context(format_args!("line {line}")))
        .collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleDocument {
    #[serde(rename = "kind")]
    _kind: String,
    symbols: Vec<Name>,
    rules: Vec<RuleRecord>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleRecord {
    id: Option<u32>,
    condition: String,
    bid: f64,
    #[serde(default)]
    excite: Vec<[Name; 2]>,
    #[serde(default)]
    inhibit: Vec<[Name; 2]>,
}

fn read_rule_document(
    source: &Source,
    config: &GoalTaskConfig,
    classifiers: &Classifiers,
) -> Result<Vec<(Option<u32>, Rule)>> {
    let document = read_document(source)?;
    ensure!(
        document["kind"] == "classifiers",
        "it is not a set of rules, which the goal task needs; `export --what rules` writes one"
    );
    let RuleDocument { symbols, rules, .. } = from_tree(&document)?;
    let [expected, _] = config.action_set.list_symbol_orders();
    ensure!(
        symbols.iter().map(|name| &**name).eq(expected.iter().copied()),
        "symbols: this action network's are {}, in that order",
        expected.join(", ")
    );
    let network = &config.action_set.network;
    let find_action = |name: &Name| {
        network
            .list_action_names()
            .position(|own| own == &**name)
            .ok_or_else(|| unknown_name_error("action", name, network.list_action_names()))
    };
    let read_record = |record: &RuleRecord| {
        let mut links = Links::empty(network.actions.len());
        for (sign, pairs) in [(Sign::Excite, &record.excite), (Sign::Inhibit, &record.inhibit)] {
            for [from, to] in pairs {
                ensure!(from != to, "`{from}` cannot be linked to itself");
                links.set(find_action(from)?, find_action(to)?, sign, true);
            }
        }
        let mut rule = Rule::new(
            parse_condition(&record.condition, config).context("condition")?,
            links,
            1.0,
            Origin::Imported,
        );
        let bid_per_strength = classifiers.compute_bid(&rule);
        rule.strength = if bid_per_strength > 0.0 {
            check_strength(record.bid).context("bid")? / bid_per_strength
        } else {
            0.0
        };
        Ok((record.id, rule))
    };
    rules
        .iter()
        .enumerate()
        .map(|(index, record)| read_record(record).context(format_args!("rules[{index}]")))
        .collect()
}
