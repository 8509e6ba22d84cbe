//! The links that the winning rule has put in the network.

use crate::action_selection::{Agent, GoalTaskConfig, Sign};
use crate::tui::pane_writer::{PaneWriter, join_within_width};
use crate::tui::theme::TextStyle;

/// With room, every link is listed. Otherwise only those that reach the action that fires, which explain it.
pub fn draw(writer: &mut PaneWriter, config: &GoalTaskConfig, agent: &Agent) {
    let (actions, activation) = (&config.action_set.network.actions, &agent.activation);
    writer.title = agent
        .classifiers
        .get_winning_rule()
        .map_or("3. No rule won, so the first links stay".into(), |rule| {
            format!("3. Rule {} wins, and wires the actions", rule.id)
        });
    let links = activation.wired.as_ref().unwrap_or(&config.action_set.first_links);
    let mut targets: Vec<usize> = (0..actions.len()).collect();
    targets.sort_by_key(|&target| Some(target) != activation.fired);
    let mut row = 0;
    for target in targets {
        let list_sources = |sign| {
            links
                .iter()
                .filter(|link| (link.1, link.2) == (target, sign))
                .map(|link| actions[link.0].name.to_string())
                .collect::<Vec<_>>()
        };
        for (sources, verb) in
            [(list_sources(Sign::Excite), "is excited by"), (list_sources(Sign::Inhibit), "is inhibited by")]
        {
            let (prefix, is_fired) =
                (format!("{} {verb} ", actions[target].name), Some(target) == activation.fired);
            if !sources.is_empty() {
                let text = prefix.clone()
                    + &join_within_width(&sources, writer.get_width().saturating_sub(prefix.len()));
                writer.write_line(row, &text, if is_fired { TextStyle::Plain } else { TextStyle::Dim });
                row += 1;
            }
        }
    }
}
