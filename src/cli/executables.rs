//! `--executable NAME=PATH`, and its shorthands such as `--claude PATH`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::spec::RuntimeName;
use crate::spec::shorthands::{SHORTHANDS, Shorthand};

const OPTION: &str = "executable";

#[derive(Debug)]
pub struct Executables(pub BTreeMap<String, PathBuf>);

fn name_and_path(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').ok_or("expected NAME=PATH")?;
    Ok((RuntimeName::try_from(name.to_owned())?.0, path.into()))
}

impl FromArgMatches for Executables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |short: &Shorthand| Some((short.id.to_owned(), matches.get_one::<PathBuf>(short.flag)?.clone()));
        let named = matches.get_many::<(String, PathBuf)>(OPTION).into_iter().flatten().cloned();
        Ok(Self(SHORTHANDS.iter().filter_map(given).chain(named).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}

impl Args for Executables {
    fn augment_args(command: Command) -> Command {
        let named = Arg::new(OPTION).long(OPTION).value_name("NAME=PATH").value_parser(name_and_path);
        let shorthand = |short: &Shorthand| {
            let option = Arg::new(short.flag).long(short.flag).value_name("PATH");
            option.value_parser(clap::value_parser!(PathBuf)).help(format!("The executable of {}", short.title))
        };
        command
            .arg(named.action(ArgAction::Append).help("A runtime's executable; repeatable"))
            .args(SHORTHANDS.iter().map(shorthand))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
