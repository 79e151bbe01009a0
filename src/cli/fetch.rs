//! `tfshape fetch`

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Fetch as Arguments;
use super::{Status, terminal};
use crate::workspace::{Error, Fetch, FetchEvent};

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let Arguments { paths, no_providers, program, upgrade } = arguments;
    let fetch = Fetch { paths, skips_providers: no_providers, program, upgrades: upgrade };
    // It is drawn only on a terminal, and only at a step, so that it does not write over a prompt of git's.
    let style = ProgressStyle::with_template("Fetching {pos}/{len} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(0).with_style(style);
    let tally = fetch.run(None, &|event| match event {
        FetchEvent::Found(count) => bar.inc_length(count as u64),
        FetchEvent::Started(what) => bar.set_message(terminal::one_line(what)),
        FetchEvent::Got(what) => {
            bar.suspend(|| terminal::note(terminal::one_line(&format!("Fetched {what}"))));
            bar.inc(1);
        }
        FetchEvent::Failed { what, why } => {
            bar.suspend(|| terminal::complain(&Error(format!("cannot fetch {what}: {why}"))));
            bar.inc(1);
        }
    });
    bar.finish_and_clear();
    let tally = tally?;
    terminal::print(|out| writeln!(out, "{tally}"))?;
    Ok(if tally.failures > 0 { Status::Failed } else { Status::Clean })
}
