-- Finds the file and the line that a place in the conversation refers to.
local styled = require("agentd.styled")

local M = {}

---@param words string Such as "main.go", "main.go:12:3" or "main.go#L12".
---@param root string
---@return string? path
---@return integer? line
local function resolve(words, root)
  local name, line = words:match("^(.-)[:#]L?(%d+)")
  name = name or words:gsub("[.,:;!?]+$", "")
  local path = vim.fn.isabsolutepath(name) == 1 and name or vim.fs.joinpath(root, name)
  local stat = vim.uv.fs_stat(path)
  if stat and stat.type == "file" then
    return path, tonumber(line)
  end
end

---@param block agentd.Block
---@param row integer Of the block, from 1.
---@param column integer From 1.
---@param root string
---@return string? path
---@return integer line
function M.at(block, row, column, root)
  local call, line = block.call, styled.plain(block.lines[row] or {})
  local place, names = (block.lines[row] or {}).place, {}
  -- Code spans, links and the user's context can hold spaces.
  for _, pattern in ipairs({
    "()`([^`]+)`()",
    "()%b[]%(<?([^)>]+)>?%)()",
    "()[@,] ([^,]+)()",
    "()([^%s`'\"()<>%[%]*]+)()",
  }) do
    for from, name, to in line:gmatch(pattern) do
      names[#names + 1] = from <= column and column < to and name or nil
    end
  end
  if call and call.path then
    table.insert(names, ("%s:%d"):format(call.path, call.line or 1))
  end
  names = place and { place.path } or names
  for _, name in ipairs(names) do
    local path, number = resolve(name, root)
    if path then
      return path, place and place.line or number or 1
    end
  end
  return nil, 0
end

return M
