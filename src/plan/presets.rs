//! Presets: roles that seed agents' visions. An agent names one, and may override any of its keys.

use foldhash::HashMap;
use prost::Message;

use super::table::Table;
use super::values;
use crate::proto::Vision;

/// The rest of a vision is the agent's to write.
const NOT_SEEDED: [&str; 6] = ["replan_trigger", "last_patch", "state", "closed_by", "path", "whole"];

pub struct Presets(HashMap<String, Vision>);

impl Presets {
    /// Reads each `[preset.NAME]`.
    pub fn read(file: &mut Table<'_, '_>) -> Self {
        let entries = file.parse("preset", values::table).into_iter().flatten();
        let presets = entries.filter_map(|(name, keys)| {
            let keys = file.check(name.get_ref(), keys, values::table)?;
            let seed = Table::read("preset", keys, file.problems, |preset| preset.message(&NOT_SEEDED));
            Some((name.get_ref().to_string(), seed))
        });
        Self(presets.collect())
    }

    /// The agent's `preset`, with the keys of its own `vision` in place of the preset's.
    pub fn seed(&self, agent: &mut Table<'_, '_>) -> Option<Vision> {
        let named = agent.parse("preset", |value| self.find(&values::string(value)?));
        let own = agent.table("vision", |vision| vision.message::<Vision>(&NOT_SEEDED));
        // Protobuf merges concatenated messages, with the later field winning.
        let layers: Vec<u8> = named.into_iter().chain(&own).flat_map(Message::encode_to_vec).collect();
        Vision::decode(&*layers).ok().filter(|seed| *seed != Vision::default())
    }

    fn find(&self, name: &str) -> Result<&Vision, String> {
        self.0.get(name).ok_or_else(|| format!("the name of a [preset.NAME], and there is no {name:?}"))
    }
}
