//! `agent-hook-probe man`

use std::io::{Result, Write};

use clap::Command;
use clap_mangen::Man;

/// One page. The library's own would refer to a page for each command, which nobody has installed.
pub fn write(program: Command, page: &mut Vec<u8>) -> Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    page.extend(section(&man, Man::render_extra_section, "EXTRA", ".SH \"EXIT STATUS\"")?.bytes());
    writeln!(page, ".SH COMMANDS")?;
    write_commands(&program, page)
}

fn write_commands(parent: &Command, page: &mut Vec<u8>) -> Result<()> {
    for command in parent.get_subcommands() {
        let man = Man::new(command.clone());
        let heading = format!(".SS \"{}\"", command.get_bin_name().unwrap_or_default());
        page.extend(section(&man, Man::render_description_section, "DESCRIPTION", &heading)?.bytes());
        page.extend(section(&man, Man::render_synopsis_section, "SYNOPSIS", ".PP")?.bytes());
        page.extend(section(&man, Man::render_options_section, "OPTIONS", ".PP")?.bytes());
        write_commands(command, page)?;
    }
    Ok(())
}

/// A section of the library's, with another request in place of its heading.
fn section(man: &Man, render: fn(&Man, &mut dyn Write) -> Result<()>, name: &str, request: &str) -> Result<String> {
    let mut text = Vec::new();
    render(man, &mut text)?;
    Ok(String::from_utf8_lossy(&text).replace(&format!(".SH {name}"), request))
}
