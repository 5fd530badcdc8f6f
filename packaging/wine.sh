#!/usr/bin/env bash
# Usage: packaging/wine.sh setup | ARG...
# Sets up a Windows Python under Wine, or runs it. All of it, the registry too, lies in $WINE_FOLDER or build/wine.
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
root=$(realpath -m "${WINE_FOLDER:-$project/build/wine}")
export WINEPREFIX=$root/prefix WINEDEBUG=${WINEDEBUG:--all} LANG=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d'

conda_install() {
  [[ -d $root/$1 ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH. It fetches Python and ICU for Windows from conda-forge." >&2
    exit 1
  fi
  MAMBA_ROOT_PREFIX=$root/mamba micromamba create -q -y -p "$root/$1" --platform win-64 -c conda-forge "$2"
}

install_wheels() {
  cmp -s "$project/packaging/constraints.txt" "$root/installed" && return
  # pip judges dependency markers for Linux, so it gets the whole list of pins, less other systems' and the linters.
  grep -viE '^(dbus-fast|macholib|rubicon|ruff|mypy|librt|ast_serialize|grimp|import-linter)' \
    "$project/packaging/constraints.txt" >"$root/wheels.txt"
  rm -rf "$root/site"
  "$project/.venv/bin/python" -m pip install -q --no-deps --no-compile --only-binary=:all: \
    --platform win_amd64 --python-version 3.11 --target "$root/site" -r "$root/wheels.txt"
  cp "$project/packaging/constraints.txt" "$root/installed"
}

# Qt links to Windows 10's icuuc.dll, which Wine 8 lacks. This one forwards each name to conda-forge's ICU.
supply_icu() {
  local system=$WINEPREFIX/drive_c/windows/system32 libraries=("$root"/icu/Library/bin/icuuc[0-9]*.dll) version
  version=$(basename "${libraries[0]}" | tr -dc 0-9)
  {
    printf 'LIBRARY icuuc.dll\nEXPORTS\n'
    x86_64-w64-mingw32-objdump -p "$root/site/PySide6/Qt6Core.dll" |
      awk -v v="$version" '/DLL Name:/ { icu = ($3 == "icuuc.dll"); next }
        icu && NF == 3 && $3 ~ /^[uU]/ { print $3 "=icuuc" v "." $3 "_" v }'
  } >"$root/icuuc.def"
  x86_64-w64-mingw32-ld --shared -e 0 -o "$system/icuuc.dll" "$root/icuuc.def"
  cp "$root"/icu/Library/bin/icu{uc,dt}"$version".dll "$system/"
}

if [[ ${1:-} == setup ]]; then
  mkdir -p "$root"
  conda_install python python=3.11
  conda_install icu icu
  install_wheels
  [[ -d $WINEPREFIX ]] || wineboot -i
  wine winecfg -v win10
  supply_icu
  exit
fi

drive=Z:${root//\//\\}
export WINEPATH="$drive\\python;$drive\\python\\Library\\bin" PYTHONPATH="$drive\\site;Z:${project//\//\\}"
export DISPOSABLE_WINDOWS=1 # lets the installer's tests change this registry
# Wine hands Python unusable handles for a terminal or a file, and good ones for a pipe.
wine "$root/python/python.exe" "$@" </dev/null 2>&1 | cat
