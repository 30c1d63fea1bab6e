//! The one loop of `check` and `test`: the judge looks at all launches so far, and asks for more or gives its results.

use super::judge::{Inquiry, Judged, Launch, scrubbed_payloads};
use super::machine::Machine;
use super::options::HookOptions;
use super::plan::{Purpose, TestCase};
use crate::install::Installed;
use crate::secrets;
use crate::spec::Profile;

/// A test, or `check`'s ordinary session, and the build to run it on.
pub struct Assignment {
    pub case: TestCase,
    pub installed: Installed,
}

impl Assignment {
    pub fn new(case: &TestCase, installed: &Installed) -> Self {
        let mut case = case.clone();
        case.target.version.clone_from(&installed.version);
        Self { case, installed: installed.clone() }
    }

    /// `judge` returns None once it has asked the inquiry for a launch that has not been made.
    pub fn run(
        &self,
        options: &HookOptions,
        machine: &dyn Machine,
        judge: impl Fn(&mut Inquiry) -> Option<Judged>,
    ) -> Judged {
        let mut launches = Vec::new();
        loop {
            let mut inquiry = Inquiry::new(&launches, options.save_payloads.is_some());
            if let Some(mut judged) = judge(&mut inquiry) {
                if let (Some(_), Ok(profile)) = (&options.save_payloads, Profile::load(&self.case.runtime)) {
                    let tapped = launches.iter().filter(|launch| launch.job.purpose == Purpose::Tapped);
                    for evidence in tapped.flat_map(|launch| launch.evidence.iter().flatten()) {
                        judged.payloads.extend(scrubbed_payloads(profile, evidence, secrets::masked));
                    }
                }
                return judged;
            }
            let jobs = inquiry.into_next_jobs();
            let made = machine.launch(&jobs, &self.installed);
            launches.extend(jobs.into_iter().zip(made).map(|(job, evidence)| Launch { job, evidence }));
        }
    }
}
