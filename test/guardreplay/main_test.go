package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"agentd/test/rig"
)

func TestReplay(t *testing.T) {
	const test = `{"tool":"bash","args":{"command":"go test"},"ok":false,"result_hash":"a","result_bytes":90}`
	var work []string
	for i := range 5 {
		work = append(work, fmt.Sprintf(`{"tool":"bash","args":{"command":"sed -i s/%d/%d/ f"},"ok":true,"result_hash":"b"}`, i, i+1), test)
	}
	const cutShort = `{"tool":"bash","args":{"command":"python -c \"\nprint(%d > …#ab"},"ok":false,"result_hash":"c"}`
	between := fmt.Sprintf(strings.Repeat(test+","+cutShort+",", 2), 1, 2) + test
	runs := `{"run":"loop","label":"stuck","steps":[` + strings.Repeat(test+",", 9) + test + "]}\r\n\r\n" + `{"run":"work","steps":[` + strings.Join(work, ",") + "]}\n" + `{"run":"cut","steps":[` + between + "]}"
	var out, summary strings.Builder
	rig.Must(t, replayAll(strings.NewReader(runs), &out, &summary))
	rig.Equal(t, out.String(), `{"run":"loop","loop_warning":3,"stuck":7}`+"\n"+`{"run":"work","loop_warning":null,"stuck":null}`+"\n"+`{"run":"cut","loop_warning":5,"stuck":null}`+"\n")
	rig.Contains(t, summary.String(), "stuck: 1 runs, 1 warned of a loop, 1 stuck")
	rig.Contains(t, fmt.Sprint(replayAll(strings.NewReader("\n{"), io.Discard, io.Discard)), "line 2")
}
