-- Completes files after @, and commands after a / that starts the message, in Neovim's own menu.
-- The user's completion settings and plugin are set aside for that word only.
local mention = require("agentd.panel.mention")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---@class agentd.Word
---@field kind "file"|"command"
---@field row integer
---@field from integer The byte of its @ or /, from 1.
---@field query string

---What turns off blink.cmp, mini.completion and coc.nvim in a buffer. nvim-cmp yields to the menu by itself.
local plugins_off = { completion = false, minicompletion_disable = true, coc_suggest_disable = true }

local accepting_keys = { "<Tab>", "<CR>" }

---The word that was last seen at the cursor. A menu that the user has closed stays so until it changes.
---@type agentd.Word?
local current

---Gives the user's settings back, while they are set aside.
---@type fun()?
local restore

---@return agentd.Word?
local function word_at_cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local before = vim.api.nvim_get_current_line():sub(1, column)
  local command = row == 1 and before:match("^/([^%s/]*)$")
  if command then
    return { kind = "command", row = row, from = 1, query = command }
  end
  local from, name = mention.begun(before)
  return from and { kind = "file", row = row, from = from, query = name } or nil
end

---Has a key accept the menu's item, in the current buffer.
---@param key string
---@return fun() unmap
local function borrow_key(key)
  local before = vim.fn.maparg(key, "i", false, true)
  vim.keymap.set("i", key, function()
    return vim.fn.pumvisible() == 1 and "<C-y>" or key
  end, { buffer = true, expr = true, desc = "agentd: complete" })
  return function()
    pcall(vim.keymap.del, "i", key, { buffer = true }) -- a plugin may have removed it
    if before.buffer == 1 then
      vim.fn.mapset(before)
    end
  end
end

---@return fun() restore
local function set_user_settings_aside()
  local buf, undo = vim.api.nvim_get_current_buf(), {}
  for name, value in pairs(plugins_off) do
    local before = vim.b[buf][name]
    vim.b[buf][name] = value
    table.insert(undo, function()
      vim.b[buf][name] = before
    end)
  end
  for name, value in pairs({ completeopt = "menuone,noinsert", autocomplete = false }) do
    local before = vim.api.nvim_get_option_value(name, { scope = "local" })
    vim.api.nvim_set_option_value(name, value, { scope = "local" })
    table.insert(undo, function()
      vim.api.nvim_set_option_value(name, before, { scope = "local" })
    end)
  end
  for _, key in ipairs(accepting_keys) do
    table.insert(undo, borrow_key(key))
  end
  return function()
    vim.api.nvim_buf_call(buf, function()
      for _, step in ipairs(undo) do
        step()
      end
    end)
  end
end

---@param files { name: string }[]
---@return table[]
local function file_items(files)
  local items = {}
  for _, file in ipairs(files) do
    if text.visible(file.name) == file.name and not file.name:find("\n") then
      table.insert(items, { word = mention.of(file.name) .. " ", abbr = file.name })
    end
  end
  return items
end

---@param commands { name: string, description?: string }[]
---@param query string
---@return table[]
local function command_items(commands, query)
  if query ~= "" then
    commands = vim.fn.matchfuzzy(commands, query, { key = "name" })
  end
  -- The menu is to stay over the panel.
  local room = math.max(vim.api.nvim_win_get_width(0) - 16, 10)
  return vim.tbl_map(function(command)
    local name = "/" .. text.brief(command.name, 100)
    return { word = name .. " ", abbr = name, menu = text.brief(command.description or "", room) }
  end, commands)
end

---@param word agentd.Word
---@param found table[]
local function show(word, found)
  local is_typing = vim.fn.mode() == "i" and vim.fn.bufname() == "agentd://input"
  if not (is_typing and current == word and vim.deep_equal(word_at_cursor(), word)) then
    return
  end
  local items = word.kind == "file" and file_items(found) or command_items(found, word.query)
  for _, item in ipairs(items) do
    item.equal = 1 -- they match fuzzily, and Neovim would drop those that start otherwise
  end
  vim.fn.complete(word.from, items)
end

---@param word agentd.Word
local function ask(word)
  local params = { command = "agentd.commands", arguments = { { builtins = true } } }
  if word.kind == "file" then
    params = { command = "agentd.files", arguments = { { prompt = word.query } } }
  end
  -- Typing starts no server, and a failure is for sending to tell.
  require("agentd.client").if_started(session.shown.root, function(client)
    client:request("workspace/executeCommand", params, function(_, found)
      show(word, type(found) == "table" and found or {})
    end)
  end)
end

---Gives the user's settings back.
function M.leave()
  current = nil
  if restore then
    restore()
    restore = nil
  end
end

---Reports whether the word is an item that CTRL-N or CTRL-P has put there, with the menu still open.
---@return boolean
local function is_browsing()
  local menu = vim.fn.complete_info({ "pum_visible", "items", "selected" })
  local item = current and menu.pum_visible == 1 and menu.items[menu.selected + 1]
  return item and vim.endswith(vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1), item.word) or false
end

---Follows what is typed in the box.
function M.update()
  if is_browsing() then
    return
  end
  local word = word_at_cursor()
  if not word then
    if current and vim.fn.pumvisible() == 1 then
      vim.fn.complete(vim.fn.col("."), {})
    end
    M.leave()
  elseif not vim.deep_equal(word, current) then
    current = word
    restore = restore or set_user_settings_aside()
    ask(word)
  end
end

---Opens no menu for text that was put in the box, rather than typed.
function M.skip()
  current = word_at_cursor()
end

return M
