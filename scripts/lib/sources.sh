# Sourced by scripts/format and scripts/lint. Sorts the hand-written files under the paths in "$@"
# (by default, all of them) into the arrays CPP, PYTHON and STARLARK.
PATHS=()
for path; do
  [[ -e $path ]] || die "no such file or folder: $path"
  PATHS+=("$(realpath --relative-to="$ROOT" "$path")")
done
((${#PATHS[@]})) || PATHS=(.)
cd "$ROOT"

CPP=() PYTHON=() STARLARK=()
while IFS= read -r -d '' file; do
  case /${file#./} in
    *BUILD.bazel | *.BUILD | *.bzl | */WORKSPACE) STARLARK+=("$file") ;;
    */generated/*) ;; # scripts/generate formats these.
    *.c | *.cc | *.h) CPP+=("$file") ;;
    *.py | *.pyi) PYTHON+=("$file") ;;
  esac
done < <(find "${PATHS[@]}" \( -name '.?*' -o -path ./build -o -name dist \) -prune -o -type f -print0)

need "clang-format 22" clang-format-22 clang-format-22
need_python lint
need_buildifier
