# Each hook runs the tfshape that is on PATH. Terraform passes over hidden files, except value files.
- id: tfshape-fix
  name: tfshape fix
  description: Applies the safe fixes.
  entry: tfshape fix
  language: system
  files: \.(tf|tofu|tfvars)$
  exclude: (^|/)\.([^/]*\.)?(tf|tofu|hcl)$
  require_serial: true

- id: tfshape-fmt
  name: tfshape fmt
  description: Formats as terraform fmt does.
  entry: tfshape fmt
  language: system
  files: \.(tf|tofu|tfvars|tftest\.hcl|(tofutest|tfmock|tfquery)\.hcl)$|(^|/)terragrunt(\.stack)?\.hcl$
  exclude: (^|/)\.([^/]*\.)?(tf|tofu|hcl)$
  require_serial: true

# Any change can break a file that did not change, even a deletion, which pre-commit matches with no pattern.
- id: tfshape-check
  name: tfshape check
  description: Checks every module.
  entry: tfshape check
  language: system
  always_run: true
  pass_filenames: false
