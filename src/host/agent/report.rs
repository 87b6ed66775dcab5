//! What a CLI said in a run, gathered from its events in bounded memory.

use serde_json::Value;

use super::{Adapter, fault};
use crate::proto::{Duration, FaultKind, ProviderFault, ResultKind, Timestamp, TurnResult, Usage, json};

/// A longer line is a tool's output or an answer that no request could carry, and is skipped.
const MAX_EVENT_BYTES: usize = 8 << 20;

/// A reset that is further off was misread, and the usual backoff applies.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 366);

#[derive(Clone, Default)]
pub struct Report {
    /// The CLI got as far as a conversation.
    pub has_begun: bool,
    /// Set if a later run can go on with that.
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
        self.has_begun = true;
        self.session = session.as_str().filter(|id| uuid::Uuid::try_parse(id).is_ok()).map(str::to_owned);
    }

    /// `earlier` is the report that this run went on from.
    pub fn usage_since(&self, earlier: &Self) -> Usage {
        let before = earlier.usage_to_go_on_from();
        Usage { tokens: self.usage.tokens - before.tokens, cost_usd: self.usage.cost_usd - before.cost_usd }
    }

    fn usage_to_go_on_from(&self) -> Usage {
        if self.session.is_some() { self.usage } else { Usage::default() }
    }

    pub fn has_answered(&self) -> bool {
        self.has_output || !self.answer.is_empty()
    }

    /// The result in the answer, or what is wrong with it. Only a host may say what was used, or blame a provider.
    pub fn result(&self) -> Result<TurnResult, String> {
        let result: TurnResult = json::from_model_value(last_object(&self.answer)?).map_err(|it| it.to_string())?;
        if result.kind() == ResultKind::Unspecified {
            return Err("`kind` is required".into());
        }
        Ok(TurnResult { usage: None, provider_fault: None, ..result })
    }

    /// A content filter stops an answer that the model had begun.
    pub fn was_paid_for(&self) -> bool {
        self.has_output || fault::is_filtered(self.error_text())
    }

    fn error_text(&self) -> &str {
        self.error.as_deref().unwrap_or_default()
    }

    pub fn names_a_fault(&self) -> bool {
        self.named_fault().is_some()
    }

    fn named_fault(&self) -> Option<ProviderFault> {
        fault::diagnose(self.status, self.error_text(), &jiff::ZonedDateTime::now())
    }

    /// For a run that failed. If the model produced nothing, the todo is not to blame, whatever the error says.
    pub fn fault(&self) -> Option<ProviderFault> {
        let unexplained = ProviderFault { kind: FaultKind::Outage.into(), ..ProviderFault::default() };
        let fault = self.named_fault().or((!self.was_paid_for()).then_some(unexplained))?;
        let latest = Timestamp::from_millis(jiff::Timestamp::now().as_millisecond()) + LONGEST_WAIT;
        // A limit that was reported earlier in the run says nothing about a later outage.
        let reported_reset = if fault.kind() == FaultKind::RateLimit { self.resets_at } else { None };
        let resets_at = reported_reset.or(fault.resets_at).filter(|time| (Timestamp::default()..latest).contains(time));
        Some(ProviderFault { resets_at, retry_after: fault.retry_after.filter(|wait| *wait < LONGEST_WAIT), ..fault })
    }

    /// It did not get as far as a conversation, or asked for a model that does not exist.
    pub fn is_misconfigured(&self) -> bool {
        let lacks_model = !self.has_output && fault::lacks_model(self.status, self.error_text());
        !self.names_a_fault() && (lacks_model || !self.has_begun)
    }
}

/// Without a schema to hold it, a model wraps its JSON in prose or a code fence, and that may have braces too.
fn last_object(answer: &str) -> Result<Value, String> {
    let mut found = Err("it holds no JSON object".to_owned());
    let mut rest = answer;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let has_result = found.as_ref().is_ok_and(|earlier: &Value| earlier.get("kind").is_some());
        let mut length = 1;
        match values.next() {
            Some(Ok(object)) => {
                length = values.byte_offset();
                if object.get("kind").is_some() || !has_result {
                    found = Ok(object);
                }
            }
            // The objects inside a broken result, such as its evidence, must not pass for it.
            Some(Err(error)) if rest[start + 1..].trim_start().starts_with("\"kind\"") => return Err(error.to_string()),
            _ => {}
        }
        rest = &rest[start + length..];
    }
    found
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
        let usage = earlier.usage_to_go_on_from();
        let has_begun = earlier.has_begun;
        let report = Report { session: earlier.session.clone(), usage, has_begun, ..Report::default() };
        Self { adapter, line: Vec::new(), report }
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(&part[..part.len().min(MAX_EVENT_BYTES - self.line.len())]);
            if part.ends_with(b"\n") {
                (self.adapter.hear)(&self.line, &mut self.report);
                self.line.clear();
            }
        }
        if self.report.answer.len() > MAX_EVENT_BYTES {
            self.report.answer.clear();
        }
    }

    /// The last line may have no line break.
    pub fn finish(&mut self) -> Report {
        if !self.line.is_empty() {
            self.hear(b"\n");
        }
        std::mem::take(&mut self.report)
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
    fn braces_in_the_prose_around_a_result_do_no_harm() {
        let answer = r#"I changed `fn f() {}` and {"a": 1}, as in {x. {"kind": "failed", "summary": "}"} Or {} and {"#;
        assert_eq!(read(answer).unwrap().summary, "}");
        assert!(read(r#"{"kind": "completed", "evidence": [{"kind": "file"}] oops}"#).unwrap_err().contains("column"));
    }

    fn heard_from_claude(events: &[&str]) -> Report {
        let mut listener = Listener::new(Adapter::named("claude").unwrap(), &Report::default());
        listener.hear(events.join("\n").as_bytes());
        listener.finish()
    }

    #[test]
    fn claudes_second_result_does_not_replace_a_valid_one() {
        let first = r#"{"type":"result","structured_output":{"kind":"progress"},"total_cost_usd":1}"#;
        let report = heard_from_claude(&[first, r#"{"type":"result","result":"It ended.","total_cost_usd":2}"#]);
        assert_eq!(report.result().unwrap().kind(), ResultKind::Progress);
        assert_eq!(report.usage.cost_usd, 2.0);
    }

    #[test]
    fn an_outage_on_extra_usage_does_not_wait_for_the_weekly_reset() {
        let reset = jiff::Timestamp::now().as_second() + 500_000;
        let limit = format!(
            r#"{{"type":"rate_limit_event","rate_limit_info":{{"status":"rejected","isUsingOverage":true,"resetsAt":{reset}}}}}"#
        );
        for status in [529, 429] {
            let error = format!(r#"{{"type":"result","is_error":true,"api_error_status":{status}}}"#);
            assert_eq!(heard_from_claude(&[&limit, &error]).fault().unwrap().resets_at, None);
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
