-- The text of a reasoning that is unfolded. It can be as long as a book, and grows many times
-- a second, so its finished lines are blocks of their own, which are written only once.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

---How far a row's text has been written for good.
---@class agentd.Settled
---@field row agentd.Row
---@field bytes integer

---A line that gets longer than this as it streams is ended there.
local most_open_bytes = 4000

---Splits a text where its last line starts.
---@param s string
---@return string? finished Without its last line break.
---@return string open
local function split(s)
  local finished, open = s:match("^(.*)\n([^\n].*)$")
  if not finished and #s > most_open_bytes then
    finished, open = s:match("^(.*) (%S.*)$")
  end
  if not finished and #s > most_open_bytes then -- as in Chinese, which has no spaces
    finished, open = s:match("^(.*)([^\128-\191].*)$")
  end
  return finished, open or s
end

---@param lines string[]
---@return agentd.Line[]
local function faint(lines)
  local coloured = vim.tbl_map(function(line)
    return { { line, "AgentdFaint" } }
  end, lines)
  return styled.indent(coloured, "  ")
end

---Returns the blocks of a row's text, after the bytes that are settled.
---@param row agentd.Row
---@param index integer
---@param settled_bytes integer
---@return agentd.Block[]
function M.blocks(row, index, settled_bytes)
  local finished, open = split(row.text:sub(settled_bytes + 1))
  local last = { kind = "thoughts", index = index, lines = faint(text.lines(open)) }
  if not finished then
    return { last }
  end
  local lines = vim.split(text.visible((finished:gsub("\r$", ""))), "\n", { plain = true })
  local settled = { row = row, bytes = #row.text - #open }
  return { { kind = "thoughts", index = index, lines = faint(lines), settled = settled }, last }
end

return M
