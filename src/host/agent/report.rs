//! What a CLI said in a run, gathered from its events in bounded memory.

use serde_json::Value;

use super::{Adapter, fault};
use crate::proto::{Duration, ProviderFault, ResultKind, Timestamp, TurnResult, Usage, json};

/// A longer line is a tool's output or an answer that no request could carry, and is skipped.
const MAX_EVENT_BYTES: usize = 8 << 20;

/// A reset that is further off was misread, and the usual backoff applies.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 366);

#[derive(Clone, Default)]
pub struct Report {
    /// The conversation, once it has begun.
    pub session: Option<String>,
    /// Of the whole conversation.
    pub usage: Usage,
    /// The model has said or done something in this run, which was therefore paid for.
    pub has_output: bool,
    /// The model's last words.
    pub answer: String,
    /// Why the run failed, in the CLI's words and never the model's.
    pub error: Option<String>,
    /// The provider's HTTP status, if the CLI gives it apart.
    pub status: Option<u64>,
    pub resets_at: Option<Timestamp>,
    pub(super) last_message: Value,
}

impl Report {
    /// The id goes into a command line, so it must be what it should be.
    pub(super) fn began(&mut self, session: &Value) {
        self.session = session.as_str().filter(|id| uuid::Uuid::try_parse(id).is_ok()).map(str::to_owned);
    }

    /// The result in the answer, or what is wrong with it. Only a host may say what was used, or blame a provider.
    pub fn result(&self) -> Result<TurnResult, String> {
        // Without a schema to hold it, a model wraps its JSON in prose or a code fence.
        let object =
            self.answer.find('{').zip(self.answer.rfind('}')).and_then(|(from, to)| self.answer.get(from..=to));
        let result: TurnResult =
            json::from_json(object.ok_or("it holds no JSON object")?).map_err(|it| it.to_string())?;
        if result.kind() == ResultKind::Unspecified {
            return Err("`kind` is required".into());
        }
        Ok(TurnResult { usage: None, provider_fault: None, ..result })
    }

    /// For a run that failed.
    pub fn fault(&self) -> Option<ProviderFault> {
        let now = jiff::ZonedDateTime::now();
        let fault = fault::diagnose(self.status, self.error.as_deref().unwrap_or_default(), &now)?;
        let latest = Timestamp::from_millis(now.timestamp().as_millisecond()) + LONGEST_WAIT;
        let resets_at = self.resets_at.or(fault.resets_at).filter(|time| (Timestamp::default()..latest).contains(time));
        Some(ProviderFault { resets_at, retry_after: fault.retry_after.filter(|wait| *wait < LONGEST_WAIT), ..fault })
    }

    /// It did not get as far as a conversation, or asked for a model that does not exist.
    pub fn is_misconfigured(&self) -> bool {
        self.session.is_none() || self.status.or_else(|| fault::status_in(self.error.as_deref()?)) == Some(404)
    }
}

/// Cuts a CLI's standard output into events for its adapter.
pub struct Listener {
    adapter: &'static Adapter,
    line: Vec<u8>,
    pub report: Report,
}

impl Listener {
    /// `earlier` is the report of the conversation's last run, or the default.
    pub fn new(adapter: &'static Adapter, earlier: &Report) -> Self {
        let report = Report { session: earlier.session.clone(), usage: earlier.usage, ..Report::default() };
        Self { adapter, line: Vec::new(), report }
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(&part[..part.len().min(MAX_EVENT_BYTES - self.line.len())]);
            if part.ends_with(b"\n") {
                if let Ok(event) = serde_json::from_slice(&self.line) {
                    (self.adapter.hear)(&event, &mut self.report);
                }
                self.line.clear();
            }
        }
        if self.report.answer.len() > MAX_EVENT_BYTES {
            self.report.answer.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(answer: &str) -> Result<TurnResult, String> {
        Report { answer: answer.into(), ..Report::default() }.result()
    }

    #[test]
    fn a_model_can_neither_meter_itself_nor_blame_its_provider() {
        let answer = r#"Done. ```json
            {"kind": "failed", "usage": {"tokens": 1}, "provider_fault": {"kind": "outage"}} ```"#;
        assert_eq!(read(answer), Ok(TurnResult { kind: ResultKind::Failed.into(), ..TurnResult::default() }));
        for (answer, why) in [("} {", "no JSON object"), ("{}", "`kind` is required"), (r#"{"a": 1}"#, "field `a`")] {
            assert!(read(answer).unwrap_err().contains(why), "{answer}");
        }
    }

    #[test]
    fn events_are_heard_in_any_pieces_and_past_noise() {
        let mut listener = Listener::new(Adapter::named("Claude").unwrap(), &Report::default());
        listener.hear(&vec![b'x'; MAX_EVENT_BYTES + 1]);
        let part =
            r#"{"type":"assistant","message":{"id":"a","usage":{"input_tokens":5,"cache_read_input_tokens":2}}}"#;
        let start = r#"{"type":"system","subtype":"init","session_id":"--help"}"#;
        format!("\n{start}\n{part}\r\n[]\n{part}\n").as_bytes().chunks(7).for_each(|piece| listener.hear(piece));
        assert_eq!((listener.report.usage.tokens, listener.report.session), (7, None));
    }

    #[test]
    fn fuzz_events() {
        let seeds = [
            r#"{"type":"assistant","message":{"id":"a","usage":{"input_tokens":5,"output_tokens":2}}}
            {"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1900000000}}
            {"type":"result","is_error":true,"api_error_status":429,"total_cost_usd":0.5,"modelUsage":{"a":{"inputTokens":1},"b":{"outputTokens":2}}}"#,
            r#"{"type":"item.completed","item":{"type":"agent_message","text":"{\"kind\":\"deferred\",\"resume_when\":{\"delay\":\"15m\"}}"}}
            {"type":"turn.completed","usage":{"input_tokens":5,"output_tokens":2}}
            {"type":"turn.failed","error":{"message":"status: 429. Try again at Jan 4th, 2030 3:30 PM."}}"#,
            r#"{"type":"result","stats":{"total_tokens":7}}
            {"type":"result","stats":{"total_tokens":7},"error":{"message":"Quota exceeded. Please retry in 63s."}}"#,
        ];
        crate::fuzz::bytes(&seeds.map(str::as_bytes), |output| {
            for adapter in crate::host::agent::ADAPTERS {
                let mut listener = Listener::new(adapter, &Report::default());
                [output, b"\n"].concat().chunks(50).for_each(|piece| listener.hear(piece));
                drop((listener.report.result(), listener.report.is_misconfigured()));
                // The daemon would refuse a time past its limits, and the fault would then count against the todo.
                let ProviderFault { resets_at, retry_after, .. } = listener.report.fault().unwrap_or_default();
                assert!(resets_at.is_none_or(|time| (0..Timestamp::MAX.seconds).contains(&time.seconds)));
                assert!(retry_after.is_none_or(|wait| wait <= crate::kernel::limits::MAX_SPAN));
            }
        });
    }
}
