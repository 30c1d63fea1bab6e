//! What an input seems to need for a script to arrive at a statement.

use tree_sitter::Node;

use super::examples::in_turns;
use super::literals::{Literals, is_a_name};
use super::statements::{callee, function_name, is_a_function, leaves};
use super::syntax::{children, descendants, text_of};

const MOST_CALLERS_FOLLOWED: usize = 3;
const DEEPEST_CONDITION: usize = 12;
/// Each turns a comparison into its opposite.
const DENIALS: [&str; 9] = ["!=", "!==", "not in", "is None", "=== -1", "== null", "=== null", "< 0", "-ne 0"];

/// One of these texts must be in the input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Need {
    pub examples: Vec<String>,
    /// The test that wants it, whose names hint at the part of the input.
    pub test: String,
}

pub struct Conditions<'t> {
    pub text: &'t str,
    pub literals: &'t Literals<'t>,
    calls: Vec<Node<'t>>,
}

impl<'t> Conditions<'t> {
    pub fn new(root: Node<'t>, text: &'t str, literals: &'t Literals<'t>) -> Self {
        Self {
            text,
            literals,
            calls: descendants(root).into_iter().filter(|node| callee(*node, text).is_some()).collect(),
        }
    }

    /// From the outermost test to the innermost.
    pub fn needs_of(&self, statement: Node<'t>) -> Vec<Need> {
        let (mut node, mut needs, mut callers) = (statement, Vec::new(), 0);
        while let Some(parent) = node.parent() {
            let earlier = children(parent).into_iter().take_while(|sibling| *sibling != node);
            let mut here: Vec<_> = earlier.flat_map(|sibling| self.to_get_past(sibling)).collect();
            here.extend(self.to_enter(node, parent));
            needs.splice(0..0, here);
            node = parent;
            if is_a_function(parent) && callers < MOST_CALLERS_FOLLOWED {
                let name = function_name(parent, self.text);
                let is_its_call = |call: &&Node| {
                    callee(**call, self.text) == name && !parent.byte_range().contains(&call.start_byte())
                };
                node = self.calls.iter().find(is_its_call).copied().unwrap_or(parent);
                callers += 1;
            }
        }
        needs.dedup();
        needs
    }

    fn test_of(&self, branching: Node<'t>) -> Vec<Node<'t>> {
        let then = branching.children(&mut branching.walk()).find(|child| child.kind() == "then");
        match then {
            Some(then) => {
                children(branching).into_iter().filter(|child| child.end_byte() <= then.start_byte()).collect()
            }
            None => Vec::from_iter(branching.child_by_field_name("condition")),
        }
    }

    fn to_enter(&self, node: Node<'t>, parent: Node<'t>) -> Vec<Need> {
        match parent.kind() {
            "if_statement" | "elif_clause" if !self.test_of(parent).contains(&node) => {
                let must_hold = !matches!(node.kind(), "else_clause" | "elif_clause");
                self.test_of(parent).into_iter().flat_map(|test| self.for_test(test, must_hold, 0)).collect()
            }
            "list" => match (parent.named_child(0), parent.child(1)) {
                (Some(left), Some(operator)) if left != node => self.for_test(left, operator.kind() == "&&", 0),
                _ => Vec::new(),
            },
            "case_item" | "switch_case" | "case_clause" => self.for_cases(&[parent]),
            _ => Vec::new(),
        }
    }

    /// For an earlier statement that may end the script.
    fn to_get_past(&self, earlier: Node<'t>) -> Vec<Need> {
        let ends_it = |node: Node| children(node).pop().is_some_and(|last| leaves(last, self.text));
        match earlier.kind() {
            "if_statement" if ends_it(earlier) => {
                self.test_of(earlier).into_iter().flat_map(|test| self.for_test(test, false, 0)).collect()
            }
            "list" if ends_it(earlier) => match (earlier.named_child(0), earlier.child(1)) {
                (Some(left), Some(operator)) => self.for_test(left, operator.kind() == "||", 0),
                _ => Vec::new(),
            },
            "case_statement" => {
                let (ending, going_on): (Vec<_>, Vec<_>) = children(earlier)
                    .into_iter()
                    .filter(|item| item.kind() == "case_item")
                    .partition(|item| ends_it(*item));
                let is_the_rest = |item: &Node| text_of(*item, self.text).starts_with("*)");
                if ending.iter().any(is_the_rest) { self.for_cases(&going_on) } else { Vec::new() }
            }
            _ => Vec::new(),
        }
    }

    fn for_cases(&self, cases: &[Node<'t>]) -> Vec<Need> {
        let patterns = |case: &Node<'t>| {
            let of_python = children(*case).into_iter().filter(|child| child.kind() == "case_pattern");
            case.children_by_field_name("value", &mut case.walk()).chain(of_python).collect::<Vec<_>>()
        };
        let examples =
            in_turns(cases.iter().flat_map(patterns).map(|pattern| self.literals.examples_in(pattern, true)).collect());
        let whole = cases.first().and_then(|case| {
            std::iter::successors(case.parent(), Node::parent).find(|above| above.kind().ends_with("_statement"))
        });
        need(examples, whole.and_then(|whole| text_of(whole, self.text).lines().next()).unwrap_or(""))
    }

    /// Nothing is needed for a text to be absent.
    fn for_test(&self, test: Node<'t>, must_hold: bool, depth: usize) -> Vec<Need> {
        let (written, parts) = (text_of(test, self.text), children(test));
        let of_parts = |must_hold| parts.iter().map(move |part| self.for_test(*part, must_hold, depth + 1));
        let operator =
            test.child_by_field_name("operator").or(test.child(1)).map_or("", |operator| text_of(operator, self.text));
        match test.kind() {
            _ if depth > DEEPEST_CONDITION => Vec::new(),
            "not_operator" | "negated_command" => of_parts(!must_hold).flatten().collect(),
            "unary_expression" if written.starts_with('!') || written.starts_with("-z") => {
                of_parts(!must_hold).flatten().collect()
            }
            "parenthesized_expression"
            | "test_command"
            | "redirected_statement"
            | "pipeline"
            | "compound_statement"
            | "subshell" => of_parts(must_hold).flatten().collect(),
            "boolean_operator" | "binary_expression" | "list"
                if ["&&", "and", "-a", "||", "or", "-o"].contains(&operator) =>
            {
                let sides: Vec<_> = of_parts(must_hold).filter(|side| !side.is_empty()).collect();
                let needs_both = ["&&", "and", "-a"].contains(&operator) == must_hold;
                match &sides[..] {
                    [one, other] if !needs_both && one.len() == 1 && other.len() == 1 => {
                        need(in_turns(vec![one[0].examples.clone(), other[0].examples.clone()]), written)
                    }
                    [one, _] if !needs_both => one.clone(),
                    _ => sides.concat(),
                }
            }
            _ => match self.literals.only_value(test).filter(|value| is_a_name(test) && !is_a_function(*value)) {
                Some(value) => self.for_test(value, must_hold, depth + 1),
                None => self.for_comparison(test, must_hold),
            },
        }
    }

    fn for_comparison(&self, test: Node<'t>, must_hold: bool) -> Vec<Need> {
        let written = text_of(test, self.text);
        let operators = test
            .children(&mut test.walk())
            .filter(|child| !child.is_named())
            .map(|child| child.kind())
            .collect::<Vec<_>>()
            .join(" ");
        let is_inverted_search = callee(test, self.text) == Some("grep")
            && written.split(' ').any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('v'));
        let is_denied =
            is_inverted_search || DENIALS.iter().any(|denial| operators == *denial || written.ends_with(denial));
        // The grammar binds the `!` of `[[ ! $a =~ b ]]` to the first operand alone.
        let is_negated = test.kind() == "binary_expression" && written.starts_with("! ");
        if must_hold == (is_denied != is_negated) {
            return Vec::new();
        }
        // The names beside a literal are the input's, and lead only to the code that reads it.
        let own = self.literals.examples_in(test, false);
        need(if own.is_empty() { self.literals.examples_in(test, true) } else { own }, written)
    }
}

fn need(examples: Vec<String>, test: &str) -> Vec<Need> {
    Vec::from_iter((!examples.is_empty()).then(|| Need { examples, test: test.to_owned() }))
}
