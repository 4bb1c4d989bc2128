# Reads the id of a process group, and waits for the end of its input. Then it kills that
# group, and the groups that descendants have made, as `timeout` does.
trap '' HUP INT QUIT TERM
PATH=/bin:/usr/bin:$PATH
read -r watched || exit
read -r _
for group in $(ps -A -o pid= -o ppid= -o pgid= | awk -v watched="$watched" '
	{ parent[$1] = $2; group[$1] = $3 }
	END {
		ours[watched] = 1
		for (more = 1; more;) {
			more = 0
			for (p in parent) {
				if (group[p] > 1 && !(group[p] in ours) && (parent[p] in group) && (group[parent[p]] in ours)) {
					ours[group[p]] = more = 1
					print group[p]
				}
			}
		}
	}'); do
	kill -s KILL -- "-$group"
done
kill -s KILL -- "-$watched"
