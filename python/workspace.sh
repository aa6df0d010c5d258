# Sourced by the checks in this folder: moves to a temporary folder outside the checkout.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
# Each build takes place in a new folder; with these, ccache still knows the objects.
export CCACHE_NOHASHDIR=1 SKBUILD_BUILD_DIR=build

# pip builds within the folder that it is given, and must not take over the checkout's build/.
copy_source() {
    mkdir source
    git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -T - -c | tar -C source -x
}
