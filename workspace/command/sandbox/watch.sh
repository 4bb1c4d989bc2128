# Leaves a watcher in our new process group, and becomes the command. The watcher is there
# before the command and outside its sandbox. When descriptor 3 closes, it kills the group,
# and the groups that descendants have made, as `timeout` does. It holds descriptor 4 until then.
(
	trap '' HUP INT QUIT TERM
	PATH=/bin:/usr/bin:$PATH
	{
		read -r _
		for group in $(ps -A -o pid= -o ppid= -o pgid= | awk -v own=$$ '
			{ parent[$1] = $2; group[$1] = $3 }
			END {
				ours[own] = 1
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
		kill -s KILL 0
	} <&3 &
) > /dev/null 2>&1
exec "$@" 3<&- 4>&-
