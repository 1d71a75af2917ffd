"""Every check on a turn, the matcher that reads answers, and the sets of checks that `scoring=` names."""
