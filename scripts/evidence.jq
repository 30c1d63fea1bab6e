# Turns one launch's evidence.json into a line of a recording. $title is the launch's, and $fixture and $cache are paths.
# Long texts are mostly the vendor's own prompts, so of those only what our scripts planted is kept.
def planted: [scan("(?:ahp|Follow script|A summary\\.)[^\\n]{0,200}")] | join("\n");
def without($path; $name):
  split($path) | join("/" + $name) | split($path | @uri) | join("%2F" + $name)
  | split($path | gsub("[^A-Za-z0-9]"; "-")) | join("-" + $name);

.exchanges[].added |= map(planted | select(. != ""))
| del(.offered_tools) | (.. | strings | select(length > 600)) |= planted
| {title: $title, evidence: .} | tojson | without($fixture; "fixture") | without($cache; "cache")
| without($ENV.PWD; "repository")
