//! Names a launch's files in a way that holds in every launch, and knows which of them are only noise.

use std::path::{Path, PathBuf};

use super::runs::Run;
use crate::files;
use crate::hooks::source::syntax::base_name;
use crate::hooks::stage::set_up::Stage;
use crate::install::cache;
use crate::problem::Result;
use crate::spec::Surroundings;
use crate::spec::surroundings::Noise;

pub const HOME: &str = "~/";

pub struct Names {
    /// Each place with what stands for it, the innermost first.
    places: Vec<(PathBuf, &'static str)>,
    search_path: Vec<PathBuf>,
    /// Where we have the runtime's Node keep compiled code. A hook's Node inherits that.
    compile_cache: PathBuf,
    noise: &'static Noise,
}

impl Names {
    pub fn of(stage: &Stage, real_home: Option<&Path>) -> Result<Self> {
        let (roots, launch) = (stage.roots(), &stage.places);
        let mut places = Vec::from_iter(roots.plugin.map(|plugin| (plugin.to_owned(), "{plugin}/")));
        places.extend([(launch.home.clone().into(), HOME), (launch.path("${launch}/tmp"), "{tmp}/")]);
        places.extend([(roots.workspace.to_owned(), ""), (stage.top(), "{repository}/")]);
        places.push((launch.launch.clone().into(), "{launch}/"));
        places.extend(real_home.map(|home| (home.to_owned(), HOME)));
        places.extend(["/tmp", "/var/tmp", "/dev/shm"].map(|temporary| (temporary.into(), "{tmp}/")));
        let search_path = stage.env.get("PATH").into_iter().flat_map(std::env::split_paths).collect();
        let compile_cache = cache::unpacked(&stage.profile.contract.id)?;
        Ok(Self { places, search_path, compile_cache, noise: &Surroundings::load()?.noise })
    }

    pub fn name(&self, path: &str) -> String {
        let named = |(place, name): &(PathBuf, &str)| {
            Some(format!("{name}{}", files::with_slashes(Path::new(path).strip_prefix(place).ok()?)))
        };
        match self.places.iter().find_map(named) {
            Some(name) if name.is_empty() => ".".to_owned(),
            name => name.unwrap_or(path.to_owned()),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let mut longest_first: Vec<_> = self.places.iter().collect();
        longest_first.sort_by_key(|(_, start)| start.is_empty());
        let inside = |(place, start): &&(PathBuf, &str)| Some(place.join(name.strip_prefix(start)?));
        longest_first.iter().find_map(inside).unwrap_or(name.into())
    }

    /// One that is installed goes by its bare name.
    pub fn program(&self, path: &str) -> String {
        let is_installed = self.is_on_the_search_path(path)
            || self.is_installed(path)
            || path.contains("/bin/") && self.name(path) == path;
        if is_installed { base_name(path).to_owned() } else { self.name(path) }
    }

    pub fn is_on_the_search_path(&self, path: &str) -> bool {
        Path::new(path).parent().is_some_and(|folder| self.search_path.iter().any(|known| known == folder))
    }

    /// It is part of the system, of a library or of our own set-up, and so no part of the hook.
    pub fn is_installed(&self, path: &str) -> bool {
        let name = self.name(path);
        self.noise.system.iter().any(|start| name.starts_with(start))
            || self.noise.libraries.iter().any(|part| format!("/{name}").contains(part))
            || name.starts_with("{launch}/")
            || self.is_compiled_code(path)
    }

    pub fn is_compiled_code(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.compile_cache)
    }

    /// Whether `run` would have looked at this file, whatever the hook's code says.
    pub fn is_noise(&self, run: &Run, path: &str) -> bool {
        // A program in the `bin` of a version manager or a virtual environment has its own files beside that.
        let installation =
            Path::new(&run.image.program).parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
        let is_its_own = installation.is_some_and(|top| {
            Path::new(path).starts_with(top) && self.places.iter().all(|(place, _)| !place.starts_with(top))
        });
        let is_interpreters = || self.noise.interpreter_files.iter().any(|end| path.ends_with(end));
        self.is_installed(path) || is_its_own || (run.runs_scripts() && !run.is_shell() && is_interpreters())
    }
}
