//! Why a call failed, as a type.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{FieldViolation, StatusExt};

use crate::proto::{ERROR_DOMAIN, Reason, ShortName};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// `Unavailable` also stands for a daemon that could not be reached.
    pub reason: Reason,
    pub message: String,
    /// Facts that go with the reason, such as the `holder` of a lease.
    pub metadata: Box<HashMap<String, String>>,
    /// Every bad field, by its path in the request.
    pub violations: Vec<FieldViolation>,
}

impl Error {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), metadata: Box::default(), violations: Vec::new() }
    }

    pub fn is_unavailable(&self) -> bool {
        self.reason == Reason::Unavailable
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let details = status.get_error_details();
        let Some(info) = details.error_info().filter(|info| info.domain == ERROR_DOMAIN) else {
            return from_transport(&status);
        };
        Self {
            reason: Reason::from_short_name(&info.reason).unwrap_or_default(),
            message: status.message().to_owned(),
            metadata: Box::new(info.metadata.clone()),
            violations: details.bad_request().map(|bad| bad.field_violations.clone()).unwrap_or_default(),
        }
    }
}

/// A status that no rule of the daemon's made. tonic reports a broken connection under any of four codes.
fn from_transport(status: &Status) -> Error {
    match status.code() {
        Code::Unavailable | Code::Unknown | Code::Cancelled | Code::Internal => {
            Error::new(Reason::Unavailable, format!("lost the connection to the daemon: {}", status.message()))
        }
        Code::Unauthenticated => Error::new(Reason::Unauthenticated, status.message()),
        Code::OutOfRange | Code::ResourceExhausted => Error::new(Reason::LimitExceeded, status.message()),
        code => Error::new(Reason::Unspecified, format!("{code}: {}", status.message())),
    }
}
