use crate::*;

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

#[track_caller]
fn assert_still_checked(project: &Project) {
    let codes = codes(project);
    assert!(codes.contains(&FOUND.to_owned()), "{codes:?}");
}

#[test]
fn modules_that_call_themselves() {
    let project = beside_a_mistake(&(call("a", "./") + &call("b", "./b")));
    project.write("b/main.tf", call("back", "../"));
    assert_still_checked(&project);
}

#[test]
fn modules_that_fan_out_exponentially() {
    let project = beside_a_mistake(&call("a", "./m0"));
    for level in 0..50 {
        let next = format!("../m{}", level + 1);
        let output = "output \"o\" {\n  value = [module.a.o, module.b.o]\n}\n";
        project.write(format!("m{level}/main.tf"), call("a", &next) + &call("b", &next) + output);
    }
    project.write("m50/main.tf", "output \"o\" {\n  value = 1\n}\n");
    assert_eq!(codes(&project), ["limit-exceeded", FOUND]);
}

#[test]
fn a_chain_of_modules_deeper_than_the_limit() {
    let project = beside_a_mistake(&call("a", "./m0"));
    for level in 0..500 {
        project.write(format!("m{level}/main.tf"), call("a", &format!("../m{}", level + 1)));
    }
    project.write("m500/main.tf", "");
    assert_eq!(codes(&project), ["limit-exceeded", FOUND]);
}

#[test]
fn symbolic_links_that_loop() {
    let project = beside_a_mistake(&(call("a", "./again") + &call("b", "./twice") + &call("c", "./knot")));
    for (link, target) in [("again", "."), ("twice", "."), ("knot", "knot"), ("knot.tf", "knot.tf")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(codes(&project), ["invalid-source", "module-not-found", "unreadable-file"]);
}

#[test]
fn a_damaged_lock_file_or_list_of_modules() {
    for path in [".terraform.lock.hcl", ".terraform/modules/modules.json"] {
        for content in ["{\"Modules\": [{\"Key\": 1}", "provider {\0", &"[".repeat(100_000)] {
            let project = beside_a_mistake(&call("a", "example/a/aws"));
            project.write(path, content);
            assert_still_checked(&project);
        }
    }
}
