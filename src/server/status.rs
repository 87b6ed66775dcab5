//! The one table from refusals to gRPC statuses.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, FieldViolation, StatusExt};

use crate::kernel::Refusal;
use crate::proto::{ERROR_DOMAIN, Reason};

// A status travels in headers, and many clients drop the call if those pass 8 KiB.
const MESSAGE_BYTES: usize = 900;
const VIOLATIONS_BYTES: usize = 2_400;

fn code(reason: Reason) -> Code {
    use Reason::*;
    match reason {
        Invalid | EvidenceRequired | WritebackRejected | QuotaSpendRejected | VisionBudgetExceeded | ChangeRejected => {
            Code::InvalidArgument
        }
        Unauthenticated => Code::Unauthenticated,
        Forbidden => Code::PermissionDenied,
        NotFound => Code::NotFound,
        AlreadyExists | OperationConflict => Code::AlreadyExists,
        LimitExceeded => Code::ResourceExhausted,
        NeedsRebase | LandingUnderWay => Code::Aborted,
        CursorInvalid => Code::OutOfRange,
        Unavailable => Code::Unavailable,
        IllegalTransition | LeaseHeld | StaleEpoch | Claimed | NotSelectable | Paused | TurnOpen | TurnSettled
        | ReceiptMissing | ValidationFailed | IdentityMismatch | EffectUnknown | ReplanNoop | CostUnknown
        | NotFrozen | RootIntent | SourceInvalid | OperationExpired | WrongRepository | NotLanded | TermsChanged => {
            Code::FailedPrecondition
        }
        Unspecified => Code::Internal,
    }
}

impl From<Refusal> for Status {
    fn from(Refusal { reason, mut message, metadata, violations }: Refusal) -> Self {
        let metadata: HashMap<_, _> = metadata.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let mut details = ErrorDetails::with_error_info(reason.code(), ERROR_DOMAIN, metadata);
        let mut bytes = 0;
        let fitting = violations.into_iter().take_while(|bad| {
            let first = bytes == 0;
            bytes += bad.field.len() + bad.problem.len();
            first || bytes <= VIOLATIONS_BYTES
        });
        let violations: Vec<_> = fitting.map(|bad| FieldViolation::new(bad.field, shortened(bad.problem))).collect();
        if !violations.is_empty() {
            details.set_bad_request(violations);
        }
        message = shortened(message);
        Self::with_error_details(code(reason), message, details)
    }
}

fn shortened(mut text: String) -> String {
    if text.len() > MESSAGE_BYTES {
        text.truncate(text.floor_char_boundary(MESSAGE_BYTES));
        text.push('…');
    }
    text
}
