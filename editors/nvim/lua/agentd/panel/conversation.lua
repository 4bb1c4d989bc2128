-- Folds a session's events into the entries that the panel shows.
local text = require("agentd.text")

local M = {}

---@class agentd.Entry
---@field kind "user"|"agent"|"text"|"tool"|"note"|"report"|"plan"|"lines"
---@field text? string
---@field about? string The code that the user's message is about.
---@field highlight? string
---@field sign? string What a note starts with.
---@field call? { tool: string, subject: string, text?: string, error?: string, diff?: string }
---@field plan? agentd.Plan
---@field lines? agentd.Line[]
---@field open? boolean The user has unfolded it, or folded it.

---@class agentd.Conversation
---@field entries agentd.Entry[]
---@field changed integer The first entry that may differ from what was last drawn.
---@field tokens integer Of the runs that have ended.
---@field cost number
---@field plan? agentd.Entry Of the run that has not.
---@field step? integer
---@field calls table<string, integer> The places of this step's calls, by id.
---@field streaming? integer The place of this step's text.
---@field speaker? "user"|"agent"

---@return agentd.Conversation
function M.new()
  return { entries = {}, changed = 1, tokens = 0, cost = 0, calls = {} }
end

---@param c agentd.Conversation
---@param place integer
---@return agentd.Entry
function M.change(c, place)
  c.changed = math.min(c.changed, place)
  return c.entries[place]
end

---@param c agentd.Conversation
---@param entry agentd.Entry
---@return integer place
local function append(c, entry)
  local speaker = entry.kind == "user" and "user" or "agent"
  if speaker == "agent" and c.speaker == "user" then
    table.insert(c.entries, { kind = "agent" })
  end
  c.speaker = speaker
  table.insert(c.entries, entry)
  return #c.entries
end

---@param c agentd.Conversation
---@param sign string
---@param words string
---@param highlight? string
local function note(c, sign, words, highlight)
  append(c, { kind = "note", sign = sign, text = words, highlight = highlight or "AgentdFaint" })
end

---An event of any other type is ignored.
---@type table<string, fun(c: agentd.Conversation, event: table)>
local on = {}

function on.start(c, event)
  c.streaming, c.calls, c.step, c.plan = nil, {}, nil, nil
  if event.auto then
    local limits = ("%s and $%.2f"):format(text.count(event.auto.turns, "turn"), event.auto.cost)
    note(c, "·", ("Autonomous run: at most %s (auto.turns, auto.cost)"):format(limits))
  end
end

function on.prompt(c, event)
  append(c, { kind = "user", text = event.text, about = event.about })
end

on.steer = on.prompt

function on.step(c, event)
  -- The daemon tells an editor that attaches of a step that has been replayed too.
  c.streaming, c.calls, c.step = nil, event.step == c.step and c.calls or {}, event.step
end

function on.text(c, event)
  if not c.streaming and event.text:find("%S") then
    c.streaming = append(c, { kind = "text", text = "" })
  end
  if c.streaming then
    local entry = M.change(c, c.streaming)
    entry.text = entry.text .. event.text
  end
end

function on.retry(c, event)
  if c.streaming and c.streaming == #c.entries then
    M.change(c, c.streaming)
    table.remove(c.entries)
  end
  c.streaming = nil
  note(c, "↻", require("agentd.result").reason(event))
end

function on.tool_call(c, event)
  c.calls[event.id] = c.calls[event.id] or append(c, { kind = "tool" })
  M.change(c, c.calls[event.id]).call = event
end

on.tool_result = on.tool_call

function on.plan(c, event)
  c.plan = c.plan or { kind = "plan" }
  c.plan.plan = event --[[@as agentd.Plan]]
end

function on.turn(c, event)
  if event.turn > 1 then
    note(c, "·", event.turn > event.of and "wrapping up" or ("turn %d of %d"):format(event.turn, event.of))
  end
end

function on.warning(c, event)
  note(c, "!", event.text, "AgentdWarning")
end

function on.notice(c, event)
  note(c, "·", event.text)
end

function on.rollback(c, event)
  c.step = nil
  note(c, "↶", event.reason)
end

function on.explanation(c, event)
  note(c, "·", "Asked why, the model said: " .. event.text)
end

function on.compaction(c, event)
  local what = event.kind == "summary" and "summarised the conversation" or "dropped old tool output"
  note(c, "·", ("%s, at about %d tokens"):format(what, event.tokens))
end

function on.undo(c, event)
  note(c, "↶", ("undid the changes to %s"):format(text.count(#event.files, "file")))
end

function on.answer(c, event)
  note(c, "?", event.choice ~= "" and "you chose " .. event.choice or "the question got no answer")
end

function on.report(c, event)
  c.plan = nil -- the report has it
  append(c, { kind = "report", text = event.text })
end

function on.result(c, event)
  c.tokens = c.tokens + event.usage.prompt_tokens + event.usage.completion_tokens
  c.cost = c.cost + (type(event.cost) == "number" and event.cost or 0)
  local words, trouble = require("agentd.result").describe(event --[[@as agentd.Result]])
  note(c, "■", words, trouble and "AgentdWarning" or nil)
end

---@param c agentd.Conversation
---@param event { type: string }
function M.add(c, event)
  if on[event.type] then
    on[event.type](c, event)
  end
end

---@param events { type: string }[]
---@return agentd.Conversation
function M.of(events)
  local c = M.new()
  for _, event in ipairs(events) do
    M.add(c, event)
  end
  return c
end

return M
