-- What the user has sent in each workspace. It outlasts Neovim, as a file with a JSON string on each line.
local M = {}

local most_messages = 200
local most_bytes = 50000 -- of one message, since all are read and written at each sending

---A walk through the history. The draft is its last text, and edits last as long as the walk does.
---@type { root: string, texts: string[], place: integer }?
local walk

---@param root string
---@return string
local function file_of(root)
  return vim.fs.joinpath(vim.fn.stdpath("state"), "agentd", "history", vim.fn.sha256(root) .. ".jsonl")
end

---Returns the messages, oldest first. They are read anew, since another Neovim may have sent some.
---@param root string
---@return string[]
function M.all(root)
  local found, lines = pcall(vim.fn.readfile, file_of(root))
  local messages = {}
  for _, line in ipairs(found and lines or {}) do
    local decoded, message = pcall(vim.json.decode, line)
    if decoded and type(message) == "string" then
      table.insert(messages, message)
    end
  end
  return messages
end

---@param root string
---@param message string
function M.add(root, message)
  walk = nil
  if message == "" or #message > most_bytes then
    return
  end
  local messages = vim.tbl_filter(function(other)
    return other ~= message
  end, M.all(root))
  table.insert(messages, message)
  local newest = vim.list_slice(messages, math.max(#messages - most_messages + 1, 1))
  local file = file_of(root)
  pcall(function() -- the message goes out all the same
    vim.fn.mkdir(vim.fs.dirname(file), "p", "0700")
    vim.fn.writefile(vim.tbl_map(vim.json.encode, newest), file, "S")
  end)
end

---Returns the text before or after the one in the box, if there is one.
---@param root string
---@param typed string
---@param direction 1|-1
---@return string?
function M.step(root, typed, direction)
  if not walk or walk.root ~= root or walk.place == #walk.texts then
    local texts = M.all(root)
    table.insert(texts, typed)
    walk = { root = root, texts = texts, place = #texts }
  end
  walk.texts[walk.place] = typed
  local text = walk.texts[walk.place + direction]
  if text then
    walk.place = walk.place + direction
  end
  return text
end

---Ends the walk, and returns the draft that it has put aside, if it has.
---@return string?
function M.take_draft()
  local draft = walk and walk.place < #walk.texts and walk.texts[#walk.texts] or nil
  walk = nil
  return draft
end

return M
