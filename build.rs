fn main() {
    // The contracts are embedded, so a new or edited file there must trigger a rebuild.
    println!("cargo::rerun-if-changed=contracts");
}
