# Each hook runs the tfshape that is on PATH.
- id: tfshape-fix
  name: tfshape fix
  description: Applies the safe fixes.
  entry: tfshape fix
  language: system
  files: \.(tf|tofu|tfvars)$
  require_serial: true

- id: tfshape-fmt
  name: tfshape fmt
  description: Formats as terraform fmt does.
  entry: tfshape fmt
  language: system
  files: \.(tf|tofu|tfvars|tftest\.hcl|tofutest\.hcl)$
  require_serial: true

# An edit can break a file that did not change, so this checks the whole repository.
- id: tfshape-check
  name: tfshape check
  description: Checks every module.
  entry: tfshape check
  language: system
  files: \.(tf|tofu|tfvars)(\.json)?$|\.(tftest|tofutest)\.(hcl|json)$|(^|/)(tfshape\.toml|\.terraform\.lock\.hcl)$
  pass_filenames: false
