-- How each entry of a conversation looks.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

local most_diff_lines, most_tasks = 14, 7

---@type table<string, fun(entry: agentd.Entry, width: integer): agentd.Line[]>
local draw = {}

---@param name string
---@param highlight string
---@param width integer
---@return agentd.Line
local function heading(name, highlight, width)
  return { { name .. " ", highlight }, { ("─"):rep(width - #name - 2), "NonText" } }
end

function draw.user(entry, width)
  local lines = vim.list_extend({ heading("You", "AgentdUser", width) }, styled.lines(entry.text))
  return vim.list_extend(lines, entry.about and styled.lines("@ " .. entry.about, "AgentdFaint") or {})
end

function draw.agent(_, width)
  return { heading("Agent", "AgentdAgent", width) }
end

function draw.text(entry)
  return styled.lines((entry.text:gsub("^%s*\n", "")))
end

function draw.note(entry)
  local lines = styled.indent(styled.lines(entry.text, entry.highlight), "  ")
  lines[1][1] = { entry.sign .. " ", entry.highlight }
  return lines
end

function draw.report(entry)
  local lines = styled.lines(entry.text)
  lines[1][1][2] = "AgentdTitle"
  for i = 2, #lines do
    local label, mark, rest = lines[i][1][1]:match("^  (%a* +)(%[?.?%]? ?)(.*)")
    local highlight = require("agentd.plan").highlights[mark]
    lines[i] = highlight and { { label:sub(7) }, { mark, highlight }, { rest } }
      or label and { { label, "AgentdFaint" }, { mark .. rest } }
      or lines[i]
  end
  return lines
end

function draw.plan(entry)
  return require("agentd.plan").checklist(entry.plan, entry.open and math.huge or most_tasks)
end

function draw.lines(entry)
  return entry.lines
end

---Returns how a call went: a sign, its highlight, and a remark.
---@param call table
---@param diff agentd.Line[]
---@return string, string, string
local function outcome(call, diff)
  local status = call.tool == "bash" and ("\n" .. (call.text or "")):match(".*\nexit status (%d+)")
  if not call.text then
    return "…", "AgentdBusy", ""
  elseif vim.startswith(call.text, '{"skipped":true') then
    return "-", "AgentdFaint", " skipped"
  elseif call.error or status and status ~= "0" then
    return "✗", "AgentdError", " " .. (call.error or ("exit " .. status))
  end
  local counts = { AgentdAdded = 0, AgentdRemoved = 0 }
  for _, line in ipairs(diff) do
    local colour = line[1][2] or ""
    counts[colour] = (counts[colour] or 0) + 1
  end
  return "✓", "AgentdDone", diff[1] and (" +%d -%d"):format(counts.AgentdAdded, counts.AgentdRemoved) or ""
end

-- A call is one line. An edit also shows the start of its diff, until it is folded.
function draw.tool(entry, width)
  local call = entry.call --[[@as table]]
  local diff = call.diff and styled.diff(call.diff) or {}
  local sign, highlight, remark = outcome(call, diff)
  local tool = text.brief(call.tool, 40)
  local subject = text.brief(call.subject, math.max(width - #tool - #remark - 4, 8))
  local lines =
    { { { sign .. " ", highlight }, { tool, "AgentdTool" }, { " " .. subject }, { remark, "AgentdFaint" } } }

  local body = {}
  if entry.open then
    body = diff[1] and diff or styled.lines(call.text or "", "AgentdFaint")
    if subject ~= call.subject and call.subject ~= "" then
      body = vim.list_extend(styled.lines(call.subject), body)
    end
  elseif entry.open == nil and #diff > most_diff_lines then
    body = vim.list_slice(diff, 1, most_diff_lines - 2)
    table.insert(body, { { "… " .. text.count(#diff - #body, "more line"), "AgentdFaint" } })
  elseif entry.open == nil then
    body = diff
  end
  return vim.list_extend(lines, styled.indent(body, "  "))
end

---@param entry agentd.Entry
---@param width integer
---@return agentd.Line[]
function M.lines(entry, width)
  return draw[entry.kind](entry, width)
end

local tight = { tool = true, note = true }

---Reports whether a blank line goes between two entries.
---@param above agentd.Entry
---@param below agentd.Entry
---@return boolean
function M.apart(above, below)
  return above.kind ~= "agent" and not (tight[above.kind] and tight[below.kind])
end

---Folds or unfolds an entry. It reports whether the entry is of a kind that folds.
---@param entry agentd.Entry
---@return boolean
function M.toggle(entry)
  local diff = entry.call and entry.call.diff
  local whole_already = entry.open == nil and diff and #styled.diff(diff) <= most_diff_lines
  entry.open = not (entry.open or whole_already)
  return entry.kind == "tool" or entry.kind == "plan"
end

return M
