#!/usr/bin/env bash
# Checks what the wheel holds, and that it and a git URL each give a working program outside the checkout.
set -euo pipefail
root=$PWD scratch=$1

.venv/bin/python -m build --outdir "$scratch/dist" . >/dev/null
wheel=$(echo "$scratch"/dist/*.whl)
diff <(git ls-files think_cycle scoring storage | sort) <(
    .venv/bin/python -c 'import sys, zipfile; print(*zipfile.ZipFile(sys.argv[1]).namelist(), sep="\n")' "$wheel" |
        grep -v '\.dist-info/' | sort
)

# A project may have modules named like our top-level packages.
mkdir -p "$scratch/project/storage"
echo 'raise SystemExit("imported from the project")' | tee "$scratch/project/scoring.py" >"$scratch/project/storage/__init__.py"
for source in "$wheel" "git+file://$root"; do
    python3 -m venv --clear "$scratch/installed"
    "$scratch/installed/bin/pip" install -q "$source"
    (cd "$scratch/project" && HOME="$scratch" "$scratch/installed/bin/think-cycle" demo | grep -E 'BLOCKED|APPROVED')
done
