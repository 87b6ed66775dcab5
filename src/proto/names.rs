//! Enum values as people type and read them: `needs_user` for `RESULT_KIND_NEEDS_USER`.

use super::*;

pub trait ShortName: Copy + TryFrom<i32> {
    /// Lower case, without the enum's prefix.
    fn short_name(self) -> String;

    /// Every value but the unspecified one.
    fn values() -> impl Iterator<Item = Self> {
        (1..64).filter_map(|number| Self::try_from(number).ok())
    }

    /// Accepts any letter case, and `-` for `_`.
    fn from_short_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('-', "_");
        Self::values().find(|value| value.short_name() == name)
    }
}

impl Reason {
    /// As errors show it: `LEASE_HELD`.
    pub fn code(self) -> String {
        self.short_name().to_uppercase()
    }
}

macro_rules! short_names {
    ($($name:ident)*) => {$(
        impl ShortName for $name {
            fn short_name(self) -> String {
                let prefix_len = Self::Unspecified.as_str_name().len() - "UNSPECIFIED".len();
                self.as_str_name()[prefix_len..].to_lowercase()
            }
        }
    )*};
}

short_names! {
    Action AdvancementPolicy AmendmentClass AttentionKind BlockCause Cancellation CheckpointDecision CoverageGap
    DeltaKind EffectState EventKind EvidenceKind FaultKind GoalState HandoffState HintAction HintDelivery LeaseImpact
    ObligationKind Onboarding OutOfPolicy Outcome Outlook PathOutcome Phase PresenceState Priority ProposalState
    QuotaState Reason RequestState RequirementStatus ResultKind Role SourceStatus Stance Standing StopReason TodoClass
    TodoStatus Trigger TurnState Verdict VisionStage WaitOutcome
}
