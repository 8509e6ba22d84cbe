//! The classifier system: the auction, the bucket brigade, and the two sources of new rules.

use rand::RngExt;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};

use super::rule::Message;
use super::rule::{Condition, Origin, Rule};
use super::settings::ClassifierSettings;
use crate::action_selection::network::links::Links;
use crate::sim::{Rng, choose_weighted};
use crate::simd::iterate_bits;

/// A child replaces the most similar of `CROWDING_FACTOR` rules, each the weakest of `TOURNAMENT_SIZE` picked at random.
const CROWDING_FACTOR: usize = 3;
const TOURNAMENT_SIZE: usize = 3;
/// Taxes stop here, far above the subnormal numbers, which are slow.
const MIN_STRENGTH: f64 = 1e-30;

/// A matching rule's part in the last auction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bid {
    pub rule: usize,
    pub bid: f64,
    pub noise: f64,
}

/// Checkpoints store it with its rules, so their serialised names belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifiers {
    pub rules: Vec<Rule>,
    layout: Message,
    /// c in: bid = c · specificity · strength.
    bid_constant: f64,
    next_id: u32,
    #[serde(skip)]
    pub offers: Vec<Bid>,
    #[serde(skip)]
    pub winner: Option<Bid>,
    /// The winner before, which receives a share of this one's bid.
    previous_winner: Option<usize>,
}

impl Classifiers {
    pub fn create_empty(layout: Message, settings: &ClassifierSettings) -> Self {
        let bid_constant = settings.bid.get() / f64::from(layout.count_ones());
        Self {
            rules: Vec::new(),
            layout,
            bid_constant,
            next_id: 0,
            offers: Vec::new(),
            winner: None,
            previous_winner: None,
        }
    }

    /// Adds a rule with the first network's links, for a situation with a random half of its symbols made #.
    pub fn add_initial_rule(&mut self, seen: Message, links: &Links, strength: f64, random: &mut Rng) {
        let mut masks = std::iter::repeat_with(|| random.random::<Message>() & self.layout);
        let care = masks.find(|&care| care != 0).unwrap_or(self.layout);
        self.add(Rule::new(Condition::from_message(seen, care), links.clone(), strength, Origin::First));
    }

    pub fn add(&mut self, rule: Rule) {
        self.rules.push(Rule { id: self.next_id, ..rule });
        self.next_id += 1;
    }

    /// The rule keeps `id` if no other rule has it.
    pub fn add_with_id(&mut self, id: Option<u32>, rule: Rule) {
        let id = id.filter(|&id| self.rules.iter().all(|other| other.id != id)).unwrap_or(self.next_id);
        self.rules.push(Rule { id, ..rule });
        self.next_id = self.next_id.max(id.saturating_add(1));
    }

    #[inline(always)]
    pub fn compute_bid(&self, rule: &Rule) -> f64 {
        self.bid_constant * f64::from(rule.condition.get_specificity()) * rule.strength
    }

    pub fn get_winning_rule(&self) -> Option<&Rule> {
        self.winner.map(|offer| &self.rules[offer.rule])
    }

    /// The highest bid wins, after noise of the given standard deviation. Ties go to the earlier rule.
    #[inline(always)]
    pub fn run_auction(&mut self, message: Message, noise: f64, random: &mut Rng) {
        self.offers.clear();
        let (mut best_index, mut best_total) = (0, f64::NEG_INFINITY);
        for (first, rules) in (0..).step_by(64).zip(self.rules.chunks(64)) {
            // A mask of the matching rules costs no mispredicted branch for each.
            let matches =
                rules.iter().rev().map(|rule| u64::from(rule.condition.find_mismatches(message) == 0));
            for index in iterate_bits(matches.fold(0, |mask, bit| mask << 1 | bit)) {
                let noise = if noise > 0.0 { noise * draw_bid_noise(random) } else { 0.0 };
                let bid = self.compute_bid(&rules[index]);
                best_index =
                    std::hint::select_unpredictable(bid + noise > best_total, self.offers.len(), best_index);
                best_total = best_total.max(bid + noise);
                self.offers.push(Bid { rule: first + index, bid, noise });
            }
        }
        self.winner = self.offers.get(best_index).copied();
    }

    /// The winner pays its bid and earns the reward, the winner before gets a part of the bid, and all pay taxes.
    #[inline(always)]
    pub fn assign_credit(&mut self, reward: f64, settings: &ClassifierSettings) {
        let life_tax = settings.life_tax.get();
        let bid_tax = settings.bid_tax.get() / (1.0 - life_tax);
        self.offers.iter().for_each(|offer| self.rules[offer.rule].strength *= 1.0 - bid_tax);
        for rule in &mut self.rules {
            rule.strength = (rule.strength * (1.0 - life_tax)).max(MIN_STRENGTH);
        }
        let previous_winner =
            std::mem::replace(&mut self.previous_winner, self.winner.map(|offer| offer.rule));
        let Some(Bid { rule, bid, .. }) = self.winner else { return };
        let winner = &mut self.rules[rule];
        winner.strength += reward - bid;
        // A formula can give a negative reward, and a bid must stay positive.
        if winner.strength <= 0.0 {
            winner.strength = MIN_STRENGTH;
        }
        (winner.wins, winner.paid, winner.earned) =
            (winner.wins + 1, winner.paid + bid, winner.earned + reward);
        // A rule does not pay itself, or repeating itself would be worth something.
        if let Some(previous_winner) = previous_winner.filter(|&previous_winner| previous_winner != rule) {
            self.rules[previous_winner].strength += bid * settings.brigade.get();
            self.rules[previous_winner].earned += bid * settings.brigade.get();
        }
    }

    /// No bid is passed back across the start of an episode.
    pub fn break_chain(&mut self) {
        self.previous_winner = None;
    }

    /// If no rule bids much, adds an exact one with two of the best links flipped, and says so.
    pub fn cover(
        &mut self,
        message: Message,
        first_links: &Links,
        settings: &ClassifierSettings,
        epoch: u32,
        random: &mut Rng,
    ) -> bool {
        if self.offers.iter().any(|offer| offer.bid >= settings.cover_below.get()) {
            return false;
        }
        let mut links = self.get_winning_rule().map_or(first_links, |rule| &rule.links).clone();
        for _ in 0..2 {
            links.list_slots().choose(random).into_iter().for_each(|slot| links.flip(slot));
        }
        let strength = settings.cover_below.get() / settings.bid.get().max(1e-6) * 1.1;
        let rule = Rule::new(
            Condition::from_message(message, self.layout),
            links,
            strength,
            Origin::Covered { epoch },
        );
        self.replace_similar(rule, random);
        true
    }

    /// Parents are drawn in proportion to their bids. By strength, general rules that bid little would take over.
    pub fn breed(&mut self, settings: &ClassifierSettings, epoch: u32, random: &mut Rng) {
        for _ in 0..settings.pairs.get() {
            let parents = [(); 2].map(|()| self.rules[self.select_parent(random)].clone());
            let bid = settings.child_bid.get()
                * (self.compute_bid(&parents[0]) + self.compute_bid(&parents[1]))
                / 2.0;
            let origin = Origin::Bred { epoch, parents: [parents[0].id, parents[1].id] };
            let length = self.layout.count_ones() + parents[0].links.list_slots().count() as u32;
            let point = random.random_range(1..=length) as usize;
            for (own, other) in [(&parents[0], &parents[1]), (&parents[1], &parents[0])] {
                let mut child = Rule::new(own.condition, own.links.clone(), 1.0, origin);
                child.splice(other, self.layout, point);
                child.mutate(self.layout, settings.mutation_rate.get(), random);
                let bid_per_strength = self.compute_bid(&child);
                if bid_per_strength > 0.0 {
                    child.strength = bid / bid_per_strength;
                    self.replace_similar(child, random);
                }
            }
        }
    }

    fn select_parent(&self, random: &mut Rng) -> usize {
        choose_weighted(self.rules.iter().map(|rule| self.compute_bid(rule)), random.random())
    }

    /// De Jong's crowding, which preserves rules for each situation.
    fn replace_similar(&mut self, new_rule: Rule, random: &mut Rng) {
        let mut any = || random.random_range(0..self.rules.len() as u32) as usize;
        let weaker = |a: usize, b: usize| {
            if self.compute_bid(&self.rules[b]) < self.compute_bid(&self.rules[a]) { b } else { a }
        };
        let crowd = [(); CROWDING_FACTOR]
            .map(|()| (1..TOURNAMENT_SIZE).fold(any(), |weakest, _| weaker(weakest, any())));
        let index =
            crowd.into_iter().min_by_key(|&rule| self.rules[rule].count_differences(&new_rule)).unwrap_or(0);
        self.rules[index] = Rule { id: self.next_id, ..new_rule };
        self.next_id = self.next_id.wrapping_add(1);
        self.offers.retain(|offer| offer.rule != index);
        self.winner.take_if(|offer| offer.rule == index);
        self.previous_winner.take_if(|previous_winner| *previous_winner == index);
    }

    /// Whether these rules were made for the same propositions and number of actions.
    pub fn is_compatible(&self, layout: Message, actions: usize) -> bool {
        self.layout == layout && self.rules.iter().all(|rule| rule.links.count_actions() == actions)
    }
}

/// Nearly normal with a standard deviation of 1, from one draw: the sum of four uniform parts.
#[inline(always)]
fn draw_bid_noise(random: &mut Rng) -> f64 {
    let bits: u64 = random.random();
    let sum: i32 = (0..4).map(|part| i32::from((bits >> (16 * part)) as i16)).sum();
    f64::from(sum) * (3.0_f64.sqrt() / 65_536.0)
}
