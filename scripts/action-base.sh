# The action's steps source this. It corrects BASE where the event gave one that doesn't fit. A base that the workflow named stays.

commit_of() { git rev-parse --verify --quiet "$1^{commit}" || true; }

if [ -n "$BASE" ] && [ "$BASE" = "${PULL_REQUEST_BASE:-}" ]; then
  # What is checked out is a merge into the base branch as it is now, which may be newer than the event says.
  if [ "$(commit_of HEAD^2)" = "$TIP" ]; then BASE=$(commit_of HEAD^1); fi
elif [ -n "$BASE" ] && [ "$BASE" = "${PUSHED_OVER:-}" ] && [ -z "$(commit_of "$BASE")" ]; then
  # A new branch has no commit from before the push, and a force-push leaves none to fetch.
  default=$(commit_of "origin/${DEFAULT_BRANCH:-}")
  if [ -n "$default" ] && ! git merge-base --is-ancestor "$TIP" "$default"; then
    BASE=$default
  elif [ -n "$default" ] && [ -z "${BASE//0/}" ]; then
    echo "This push brings no commit that $DEFAULT_BRANCH lacks, so there is nothing to judge."
    exit 0
  fi
fi
