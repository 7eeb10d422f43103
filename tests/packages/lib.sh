# What the packages' checks share. Source it after .ci/lib.sh.
# shellcheck shell=bash

# usage: run_page PAGE LANGUAGE FILE COMMAND...
# Writes each of the page's blocks in that language to FILE in turn, and runs COMMAND. It must print
# the `text` block that follows.
run_page() {
    local page=$1 language=$2 file=$3 count number printed
    count=$(grep -cx "\`\`\`$language" "$page") || fail "$page has no $language block"
    for ((number = 1; number <= count; number++)); do
        page_block "$page" "$language" $number 0 >"$file"
        printed=$("${@:4}")
        diff <(page_block "$page" "$language" $number 1) - <<<"$printed" ||
            fail "program $number of $page does not print what the page says"
    done
    echo "$page: every program prints what it says ($count in all)"
}

# usage: page_block PAGE LANGUAGE NUMBER SKIP     That language's nth block, or one so many after it.
page_block() {
    awk -v fence="\`\`\`$2" -v number="$3" -v skip="$4" '
        /^```/ { inside = !inside; blocks += inside }
        $0 == fence && ++seen == number { wanted = blocks + skip }
        inside && blocks == wanted && !/^```/' "$1"
}

# usage: copy_project FOLDER PATH...     The files that a fresh clone would have under these paths.
copy_project() {
    mkdir -p "$1"
    git ls-files -z --cached --others --exclude-standard -- "${@:2}" |
        tar --null --ignore-failed-read -T - -c | tar -x -C "$1"
}
