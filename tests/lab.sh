# shellcheck shell=bash
# The lab: pinned tools from conda-forge, installed on demand. Sourced by tests/run-lab and .ci/run.

export TFSHAPE_LAB=${TFSHAPE_LAB:-${XDG_CACHE_HOME:-$HOME/.cache}/tfshape-lab}
export CHECKPOINT_DISABLE=1

# The scripts that this one starts go on counting from its start.
export TFSHAPE_STARTED=${TFSHAPE_STARTED:-$EPOCHSECONDS}

step() {
  printf '\n== %s (%ds in)\n' "$*" "$((EPOCHSECONDS - TFSHAPE_STARTED))"
}

# need PROGRAM...: stops unless each is on PATH.
need() {
  local program
  for program in "$@"; do
    command -v "$program" >/dev/null || {
      echo "error: $program is not on PATH; docs/development.md lists what the tests need" >&2
      exit 2
    }
  done
}

# lab_install FOLDER [--OPTION]... NAME=VERSION...: installs those packages that the lab's FOLDER lacks.
lab_install() {
  local prefix=$TFSHAPE_LAB/$1 action=create complete=true package
  shift
  for package in "$@"; do
    [[ $package == --* ]] || compgen -G "$prefix/conda-meta/${package/=/-}-*.json" >/dev/null || complete=false
  done
  if "$complete"; then return; fi
  need micromamba
  step "Installing $*"
  if [ -d "$prefix/conda-meta" ]; then action=install; fi
  micromamba "$action" --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

lab_terraform() {
  local providers=(aws=6.46.0 azuread=3.8.0 azurerm=4.74.0 cloudinit=2.4.0 helm=3.1.2 kubernetes=3.1.0 local=2.9.0
    null=3.3.0 random=3.9.0 tls=4.3.0)
  lab_install env terraform=1.15.5 opentofu=1.11.5 terragrunt=1.0.6 "${providers[@]/#/terraform-provider-}"
  lab_install older terraform-provider-helm=2.17.0 terraform-provider-azuread=2.53.0
  [ -e "$TFSHAPE_LAB/plugins" ] || ln -s env/plugins "$TFSHAPE_LAB/plugins"
}

lab_terminal_editors() {
  lab_install env2 nvim=0.12.2 helix=25.07.1
}

# code-server brings the Node.js that builds the extension and runs the editor tests.
lab_node() {
  lab_install code-server code-server=4.114.0
  PATH=$TFSHAPE_LAB/code-server/bin:$PATH
  local package
  for package in editors/vscode tests/editors; do
    if [ ! "$package/node_modules/.package-lock.json" -nt "$package/package-lock.json" ]; then
      npm ci --prefix "$package" --ignore-scripts --no-audit --no-fund --no-update-notifier
    fi
  done
}

lab_linters() {
  lab_install linters actionlint=1.7.12 shellcheck=0.11.0 ruff=0.16.9 pre-commit=4.7.0
  PATH=$TFSHAPE_LAB/linters/bin:$PATH
}

# The newest Rust for which conda-forge has both standard libraries. That of Windows asks for Windows, so no dependency is
# resolved.
lab_cross_rust() {
  local libraries=(x86_64-unknown-linux-gnu x86_64-pc-windows-msvc aarch64-apple-darwin)
  libraries=("${libraries[@]/#/rust-std-}")
  lab_install cross-rust --no-deps rust=1.96.0 "${libraries[@]/%/=1.96.0}"
}
