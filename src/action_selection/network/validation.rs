//! Finds the errors in a network that would otherwise only show as an action that never fires.

use super::graph::{Action, Network};
use crate::action_selection::formulas::input::Input;
use crate::validation::{Error, Result, bail, ensure, find_similar_name};

/// Checks a network that starts from its `state` and has no robot.
pub fn validate_symbolic_network(network: &Network) -> Result<()> {
    let count = network.propositions.len();
    let mut can_be_true: Vec<bool> = network.initial_counts.iter().map(|&copies| copies > 0).collect();
    can_be_true[..network.sensed_count].fill(true);
    network.events.iter().flat_map(|event| &event.adds).for_each(|&j| can_be_true[j] = true);
    let mut reachable = can_be_true.clone();
    network.actions.iter().flat_map(|action| &action.adds).for_each(|&j| can_be_true[j] = true);
    let create_never_true_error = |user: String, j: usize| {
        let known = (0..count).filter(|&other| can_be_true[other]).map(|other| &*network.propositions[other]);
        let name = &network.propositions[j];
        let hint = find_similar_name(name, known)
            .map_or(String::new(), |suggestion| format!("; did you mean `{suggestion}`?"));
        Error::Input(format!("{user} `{name}`, which is not in `state` and which no action adds{hint}"))
    };
    for Action { name, needs, deletes, .. } in &network.actions {
        for (verb, list) in [("needs", needs), ("deletes", deletes)] {
            if let Some(&j) = list.iter().find(|&&j| !can_be_true[j]) {
                return Err(create_never_true_error(format!("action `{name}` {verb}"), j));
            }
        }
    }
    if let Some(&j) = network.goals.iter().find(|&&j| !can_be_true[j]) {
        return Err(create_never_true_error("unreachable goal".into(), j));
    }
    check_for_typos(network)?;

    // Ignoring deletions can only make more things reachable, so a proposition that is unreachable here is always unreachable.
    let mut pending: Vec<&Action> = network.actions.iter().collect();
    while let Some(ready) = pending.iter().position(|action| action.needs.iter().all(|&j| reachable[j])) {
        pending.swap_remove(ready).adds.iter().for_each(|&j| reachable[j] = true);
    }
    let describe_unmet_need = |action: &Action| {
        let missing = action.needs.iter().find(|&&j| !reachable[j]).map_or("", |&j| &network.propositions[j]);
        format!("`{}` needs `{missing}`, which never becomes true", action.name)
    };
    ensure!(
        pending.len() < network.actions.len(),
        "no action can ever fire: {}",
        describe_unmet_need(pending[0])
    );
    for &goal in network.goals.iter().filter(|&&goal| !reachable[goal]) {
        if let Some(adder) = pending.iter().find(|action| action.adds.contains(&goal)) {
            bail!("unreachable goal `{}`: {}", network.propositions[goal], describe_unmet_need(adder));
        }
    }
    Ok(())
}

/// A proposition that is unused, and at edit distance 1 from a used one, is a typo.
pub fn check_for_typos(network: &Network) -> Result<()> {
    let mut is_used = vec![false; network.propositions.len()];
    let lists = network.actions.iter().flat_map(|action| action.needs.iter().chain(&action.deletes));
    lists.chain(&network.goals).for_each(|&j| is_used[j] = true);
    for input in network.formulas.list_inputs() {
        if let Input::Proposition(j) = input {
            is_used[j] = true;
        }
    }
    let words: Vec<Vec<String>> = (network.propositions.iter())
        .map(|name| name.split(['-', '_', ' ']).map(str::to_lowercase).collect())
        .collect();
    for unused in (network.sensed_count..is_used.len()).filter(|&j| !is_used[j]) {
        if let Some(intended) = (0..is_used.len()).find(|&j| is_used[j] && is_typo(&words[unused], &words[j]))
        {
            let (unused, intended) = (&network.propositions[unused], &network.propositions[intended]);
            bail!(
                "nothing needs `{unused}`; did you mean `{intended}`? If not, give it a more distinct name"
            );
        }
    }
    Ok(())
}

/// Names like `door-a` and `door-b`, or `step9` and `step10`, differ on purpose.
fn is_typo(a: &[String], b: &[String]) -> bool {
    let mut different = a.iter().zip(b).filter(|(a, b)| a != b);
    let is_word = |word: &str| word.chars().all(char::is_alphabetic);
    a.len() == b.len()
        && different.next().is_none_or(|(a, b)| {
            different.next().is_none()
                && a.len().max(b.len()) >= 4
                && is_word(a)
                && is_word(b)
                && strsim::damerau_levenshtein(a, b) == 1
        })
}
