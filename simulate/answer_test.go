package simulate_test

import "testing"

func TestRetriesAndFallback(t *testing.T) {
	const (
		proDown = "pro: {fail: {}}"
		twoDown = proDown + ", lite: {fail: {}}"
		allDown = twoDown + ", mid: {fail: {}}"
	)
	rows := []row{
		{name: "R51", fakes: proDown, want: want{"calls": "pro lite", "events": "pro/strategy lite/fallback", "event 2 score": "null", "event 2 ms": "null",
			"ids": "[route:r chat:r:pro chat:r:lite]", "selected": "pro", "final": "lite", "source": "fallback", "tried": "[lite]"}},
		{name: "R52", only: old, router: "default_model: mid", fakes: twoDown, want: want{"calls": "pro lite mid", "events": "pro/strategy mid/fallback", "tried": "[lite mid]",
			"event 2 reason": "fallback after selected model 'pro' failed"}},
		{name: "R52", only: release, router: "default_model: mid", fakes: twoDown, want: want{"event 2 reason": "fallback after selected model 'pro' failed"}},
		{name: "R52", only: newest, notInRelease: true, router: "default_model: mid", fakes: twoDown, want: want{"calls": "pro lite mid", "tried": "[lite mid]", "event 2 reason": "fallback after model 'lite' failed"}},
		{name: "R52 Python", only: newest, router: "type: python", fakes: twoDown, want: want{"event 2 reason": "fallback after selected model 'pro' failed"}},
		{name: "R53", router: "fallback: false", fakes: proDown, want: want{"calls": "pro", "status": "failed"}},
		{name: "R54", retries: 1, policy: "RETRY", fakes: "pro: {fail: {attempts: 1}}", want: want{"final": "pro", "events": "pro/strategy", "retries": 1, "fallback attempted": false}},
		{name: "R55", retries: 3, policy: "RETRY", fakes: proDown, want: want{"calls": "pro pro pro pro lite", "waits": "0s 1s 2s 4s 0s", "retries": 3, "waited": "7s"}},
		{name: "R56", only: old, retries: 3, fakes: proDown, want: want{"calls": "pro lite", "final": "lite"}},
		{name: "R57 FAIL", only: old, fakes: allDown, want: want{"events": "pro/strategy", "why": "mid: scripted failure", "job fails": true}},
		{name: "R57 IGNORE", only: old, policy: "IGNORE", fakes: allDown, want: want{"events": "pro/strategy", "status": "dropped"}},
		{name: "R57", only: newest, fakes: allDown, want: want{"events": "pro/strategy", "why": "mid: scripted failure", "status": "failed", "final": ""}},
		{name: "R57 Python", only: newest, router: "type: python", fakes: allDown, want: want{"why": "pro: scripted failure; lite: scripted failure; mid: scripted failure"}},
		{name: "R58", retries: 2, policy: "RETRY", pro: "name: other", want: want{"events": "pro/strategy lite/fallback", "retries": 0}},
		{name: "R59", only: old, fakes: "pro: {finish_reason: length}", want: want{"final": "pro"}},
		{name: "R59 length", only: newest, fakes: "pro: {finish_reason: length}", want: want{"events": "pro/strategy lite/fallback"}},
		{name: "R59 filter", only: newest, fakes: "pro: {finish_reason: content_filter}", want: want{"events": "pro/strategy lite/fallback"}},
		{name: "R60", request: withSchema(chat(user("regex"))), fakes: "pro: {reply: not json}, lite: {reply: \"```json\\n{\\\"n\\\": 1}\\n```\"}", want: want{"events": "pro/strategy lite/fallback"}},
		{name: "R60 empty answer", fakes: "pro: {reply: ''}", want: want{"final": "pro"}},

		{name: "a placeholder fits any schema", request: withSchema(chat(user("regex"))), want: want{"final": "pro"}},
		{name: "a tool call needs no schema", request: withSchema(chat(user("regex"))), fakes: "pro: {tool_calls: [{name: sky}]}", want: want{"final": "pro"}},
		{name: "waits never overflow", retries: 1000, policy: "RETRY", fakes: proDown, want: want{"retries": 1000, "waited": "1281023h53m38.427387903s"}},
	}
	for i := range rows {
		if rows[i].router = usualRules + ", fallback: true, " + rows[i].router; rows[i].request.Messages == nil {
			rows[i].request = chat(user("regex"))
		}
	}
	runRows(t, rows)
}
