//! The classifier list, with the selected rule in full.

use crate::action_selection::{ActionSet, Agent, Classifiers, GoalTaskConfig, Rule};
use crate::tui::cursor::Cursor;
use crate::tui::dialog::Dialog;
use crate::tui::keys::Action;
use crate::tui::pane_writer::{PaneWriter, fit_text, join_within_width, measure_max_width, wrap_text};
use crate::tui::screen::{Response, Screen};
use crate::tui::theme::TextStyle;
use crate::validation::{Result, choice};

choice!(
    /// What the rules are sorted by, in descending order.
    Order as "order" {
        /// The winner, then the other rules that match, then the rest, each by bid.
        Auction = "auction",
        Bid = "bid",
        Strength = "strength",
        Specificity = "specificity",
        Wins = "wins",
        Newest = "newest",
    }
);

/// From this height up, the selected rule is also given in full.
const MIN_DETAILED_HEIGHT: usize = 9;
const MAX_CONDITION_WIDTH: usize = 70;

/// How far a rule got in the last auction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AuctionResult {
    Unmatched,
    Matched,
    Won,
}

pub struct RuleList {
    cursor: Cursor,
    order: Order,
    filter: String,
}

impl RuleList {
    pub fn new() -> Self {
        Self { cursor: Cursor(0), order: Order::Auction, filter: String::new() }
    }

    /// `get_list` finds this list in its screen, for when the filter has been typed.
    pub fn handle_action<S: Screen>(
        &mut self,
        action: Action,
        rules: Option<(&Classifiers, &ActionSet)>,
        get_list: fn(&mut S) -> &mut Self,
    ) -> Result<Response> {
        match action {
            Action::Sort => (self.order, self.cursor) = (self.order.next(), Cursor(0)),
            Action::Filter => {
                let dialog = Dialog::ask_for_text(
                    "Show the rules with these words or symbols",
                    move |screen, text| {
                        (get_list(screen).filter, get_list(screen).cursor) = (text.to_lowercase(), Cursor(0));
                        Ok(Response::None)
                    },
                );
                return Ok(Response::ShowDialog(dialog.with_text(&self.filter)));
            }
            _ => {
                let length =
                    rules.map_or(0, |(rules, action_set)| self.list_visible_rules(rules, action_set).len());
                self.cursor.apply_action(action, length);
            }
        }
        Ok(Response::None)
    }

    /// The indices of the rules that pass the filter, in order.
    fn list_visible_rules(
        &self,
        classifiers: &Classifiers,
        action_set: &ActionSet,
    ) -> Vec<(usize, AuctionResult)> {
        let mut ranks: Vec<(usize, AuctionResult)> =
            (0..classifiers.rules.len()).map(|index| (index, AuctionResult::Unmatched)).collect();
        classifiers.offers.iter().for_each(|offer| ranks[offer.rule].1 = AuctionResult::Matched);
        classifiers.winner.iter().for_each(|offer| ranks[offer.rule].1 = AuctionResult::Won);
        ranks.retain(|(index, _)| {
            let rule = &classifiers.rules[*index];
            let format_text = || {
                format!(
                    "{} {} {}",
                    rule.id,
                    rule.condition.format_symbols(action_set.layout),
                    describe_rule(rule, action_set)
                )
            };
            self.filter.is_empty() || format_text().to_lowercase().contains(&self.filter)
        });
        let get_sort_key = |&(index, rank): &(usize, AuctionResult)| {
            let rule = &classifiers.rules[index];
            let first = match self.order {
                Order::Auction => (rank as u8).into(),
                Order::Bid => 0.0,
                Order::Strength => rule.strength,
                Order::Specificity => rule.condition.get_specificity().into(),
                Order::Wins => rule.wins as f64,
                Order::Newest => rule.id.into(),
            };
            (first, classifiers.compute_bid(rule))
        };
        ranks.sort_by(|a, b| {
            get_sort_key(b).partial_cmp(&get_sort_key(a)).unwrap_or(std::cmp::Ordering::Equal)
        });
        ranks
    }

    pub fn find_selected_rule<'a>(
        &self,
        classifiers: &'a Classifiers,
        action_set: &ActionSet,
    ) -> Option<&'a Rule> {
        let rows = self.list_visible_rules(classifiers, action_set);
        rows.get(self.cursor.clamp_to(rows.len())).map(|&(index, _)| &classifiers.rules[index])
    }

    /// `explain` gives the selected rule's part in the auction.
    pub fn draw(
        &self,
        writer: &mut PaneWriter,
        prefix: &str,
        config: &GoalTaskConfig,
        agent: &Agent,
        explain: impl Fn(usize) -> Option<String>,
    ) {
        let (classifiers, action_set) = (&agent.classifiers, &*config.action_set);
        let shown = self.list_visible_rules(classifiers, action_set);
        let filter = if self.filter.is_empty() { String::new() } else { format!(" with `{}`", self.filter) };
        let (count, order, match_count) = (shown.len(), self.order, classifiers.offers.len());
        let sorted = if order == Order::Auction { String::new() } else { format!(" by {order}") };
        writer.title =
            format!("{prefix}Of {count} rules{filter}{sorted}, {match_count} match (+) and one wins (*)");
        let selected = self.cursor.clamp_to(count);
        let Some(&(index, _)) = shown.get(selected) else { return };
        // A height that does not depend on the rule keeps the list from shifting.
        let detail_rows = if writer.get_height() >= MIN_DETAILED_HEIGHT {
            (2 + 400 / writer.get_width().max(1)).min(writer.get_height() * 2 / 5)
        } else {
            0
        };
        let (rule, end) = (&classifiers.rules[index], writer.get_height() - detail_rows);
        let statistics = format!(
            "Rule {} was {}; {} wins, paid {:.1}, earned {:.1}.",
            rule.id, rule.origin, rule.wins, rule.paid, rule.earned
        );
        let details = explain(index)
            .into_iter()
            .chain([describe_rule(rule, action_set), statistics])
            .flat_map(|text| wrap_text(&text, writer.get_width()));
        let details: Vec<String> = details.collect();
        writer.write_lines(0, end, &details, TextStyle::Plain);

        let symbol_width = (action_set.layout.count_ones() as usize).max(9);
        let is_wide = writer.get_width() >= 62 + symbol_width;
        let format_prefix = |cells: [String; 5]| {
            let [mark, id, symbols, strength, bid] = cells;
            if is_wide {
                format!("{mark}{id:>5} {symbols:<symbol_width$} {strength:>8} {bid:>5} ")
            } else {
                format!("{mark}{strength:>8} {bid:>4} ")
            }
        };
        let heading = format_prefix([" ", "rule", "condition", "strength", "bid"].map(String::from));
        let action_width = measure_max_width(action_set.network.list_action_names().chain(["action"]));
        let available_width = writer.get_width().saturating_sub(heading.len() + 4 + action_width);
        writer.write_at(
            0,
            0,
            format!("{heading}{} -> action", fit_text("if", available_width.min(MAX_CONDITION_WIDTH))),
            TextStyle::Dim,
        );
        for (row, position) in (1..).zip(self.cursor.get_window(count, end.saturating_sub(1))) {
            let (index, result) = shown[position];
            let rule = &classifiers.rules[index];
            let (mark, text_style) = match result {
                AuctionResult::Unmatched => (" ", TextStyle::Dim),
                AuctionResult::Matched => ("+", TextStyle::Plain),
                AuctionResult::Won => ("*", TextStyle::Accent),
            };
            let (strength, bid) =
                (format!("{:.2}", rule.strength), format!("{:.2}", classifiers.compute_bid(rule)));
            let prefix = format_prefix([
                mark.into(),
                rule.id.to_string(),
                rule.condition.format_symbols(action_set.layout),
                strength,
                bid,
            ]);
            let action = config
                .predict_action(rule, agent.decision.message)
                .map_or("none", |action| &action_set.network.actions[action].name);
            let condition = fit_text(
                &join_within_width(
                    &list_terms(rule, classifiers, action_set),
                    available_width.min(MAX_CONDITION_WIDTH),
                ),
                available_width.min(MAX_CONDITION_WIDTH),
            );
            writer.write_line(
                row,
                &format!("{prefix}{condition} -> {action}"),
                if position == selected { TextStyle::Selected } else { text_style },
            );
        }
    }
}

/// The terms of a condition. Those that must be true come first, and of them those that fewest rules share.
fn list_terms(rule: &Rule, classifiers: &Classifiers, action_set: &ActionSet) -> Vec<String> {
    let mut terms: Vec<_> = action_set
        .list_condition_bits()
        .filter_map(|(index, name)| Some((index, name, rule.condition.get_symbol(index)?)))
        .collect();
    terms.sort_by_cached_key(|&(index, _, is_true)| {
        (
            !is_true,
            classifiers
                .rules
                .iter()
                .filter(|other| other.condition.get_symbol(index) == Some(is_true))
                .count(),
        )
    });
    let terms: Vec<String> = terms
        .into_iter()
        .map(|(_, name, is_true)| format!("{}{name}", if is_true { "" } else { "not " }))
        .collect();
    if terms.is_empty() { vec!["anything".into()] } else { terms }
}

fn describe_rule(rule: &Rule, action_set: &ActionSet) -> String {
    format!("If {}: {}.", action_set.describe_condition(rule), action_set.describe_links(&rule.links))
}
