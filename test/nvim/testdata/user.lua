-- What a user can do and see. Everything here runs in the scenario's coroutine.
local M = {}

-- It only turns a hang into a failure.
local patience_seconds = 60

-- Neovim's own menu is still what asks; this only reads it.
local menu
local show_menu = vim.ui.select
vim.ui.select = function(items, options, done)
  menu = vim.tbl_map(options.format_item or tostring, items)
  show_menu(items, options, done)
end

function M.equal(got, want)
  if not vim.deep_equal(got, want) then
    error(("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

function M.await(what, holds)
  local thread, deadline = coroutine.running(), os.time() + patience_seconds
  while not holds() do
    if os.time() > deadline then
      error("gave up waiting for " .. what, 2)
    end
    vim.defer_fn(function()
      coroutine.resume(thread)
    end, 2)
    coroutine.yield()
  end
end

function M.type(keys)
  vim.api.nvim_input(keys)
end

-- Types keys that open no prompt, and waits until they have had their effect.
function M.press(keys)
  vim.g.pressed = false
  M.type(keys .. "<Cmd>let g:pressed = v:true<CR>")
  M.await("the keys " .. keys, function()
    return vim.g.pressed
  end)
end

-- Presses Ctrl-C. Typed while Neovim runs Lua, as it does here, it would interrupt the scenario.
function M.interrupt()
  vim.api.nvim_feedkeys(vim.keycode("<C-c>"), "t", false)
end

function M.lines(buf)
  return vim.api.nvim_buf_get_lines(buf or 0, 0, -1, true)
end

function M.await_lines(want, buf)
  M.await(vim.inspect(want), function()
    return vim.deep_equal(M.lines(buf), want)
  end)
end

-- Returns the virtual lines of a buffer.
function M.virtual(buf)
  local all = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buf or 0, -1, 0, -1, { details = true })) do
    for _, line in ipairs(mark[4].virt_lines or {}) do
      table.insert(all, vim.trim(require("agentd.styled").plain(line)))
    end
  end
  return all
end

-- Returns the message history and the text of every window.
function M.shown()
  local all = { vim.api.nvim_exec2("messages", { output = true }).output }
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    vim.list_extend(all, M.lines(vim.api.nvim_win_get_buf(win)))
    vim.list_extend(all, M.virtual(vim.api.nvim_win_get_buf(win)))
    table.insert(all, vim.wo[win].winbar)
  end
  return table.concat(all, "\n")
end

function M.count(text)
  return #vim.split(M.shown(), text, { plain = true }) - 1
end

function M.see(text)
  M.await(vim.inspect(text), function()
    return M.count(text) > 0
  end)
end

-- Returns the buffer of one of the plugin's windows, if it is open.
function M.page(name)
  local buf = vim.fn.bufnr("^agentd://" .. name .. "$")
  return buf ~= -1 and vim.fn.bufwinid(buf) ~= -1 and buf or nil
end

function M.await_question()
  M.await("a question", function()
    return vim.startswith(require("agentd").statusline(), "agentd: waiting for you")
  end)
end

function M.gone(text)
  M.await(vim.inspect(text) .. " to go", function()
    return M.count(text) == 0
  end)
end

function M.health()
  M.press(":checkhealth agentd<CR>")
  M.see("the server's errors are logged in")
end

function M.attached(buf)
  local client
  M.await("the server", function()
    client = vim.lsp.get_clients({ name = "agentd", bufnr = buf or 0 })[1]
    return client
  end)
  return client
end

-- Types keys that open a menu, and picks from it. It returns the menu.
function M.pick(keys, title)
  menu = nil
  M.type(keys)
  M.await("a menu", function()
    return menu
  end)
  local index = vim.iter(ipairs(menu)):find(function(_, item)
    return item:find(title, 1, true)
  end)
  assert(index, title .. " is not in " .. vim.inspect(menu))
  M.type(index .. "<CR>")
  return menu
end

function M.fill(prompt, keys)
  M.await("the prompt " .. prompt, function()
    return vim.fn.getcmdprompt() == prompt
  end)
  M.type(keys)
end

-- Lets the scripted model go on.
function M.signal(name)
  vim.fn.writefile({}, vim.env.SIGNALS .. "/" .. name)
end

function M.await_signal(name)
  M.await("the signal " .. name, function()
    return vim.uv.fs_stat(vim.env.SIGNALS .. "/" .. name)
  end)
end

-- Types keys that open the panel, and waits for its box to take text.
function M.open_panel(keys)
  M.type(keys)
  M.await("the input box", function()
    return vim.fn.bufname() == "agentd://input" and vim.fn.mode() == "i"
  end)
end

-- Waits until the box holds some lines.
function M.await_box(...)
  M.await_lines({ ... }, M.page("input"))
end

-- Waits until the box is empty, and says what it is for.
function M.await_hint(hint)
  M.await("the hint " .. hint, function()
    local mark = vim.api.nvim_buf_get_extmarks(M.page("input"), -1, 0, -1, { details = true, type = "virt_text" })[1]
    return mark and mark[4].virt_text[1][1] == hint
  end)
end

-- Waits until some text is shown so many times.
function M.see_times(times, text)
  M.await(("%s %d times"):format(vim.inspect(text), times), function()
    return M.count(text) == times
  end)
end

-- Puts the cursor on some text of the conversation.
function M.go_to(text)
  M.press("<Esc>")
  vim.api.nvim_set_current_win(vim.fn.bufwinid(M.page("conversation")))
  assert(vim.fn.search("\\V" .. text, "cw") > 0, text)
  M.press("")
end

function M.kill_server()
  local old = M.attached()
  vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], "sigkill")
  M.await("the server to end", function()
    return not vim.lsp.get_client_by_id(old.id)
  end)
end

-- Has something happen while the server's next edit is on its way.
function M.before_next_edit(happen)
  local handlers = M.attached().handlers
  local apply = handlers["workspace/applyEdit"]
  handlers["workspace/applyEdit"] = function(...)
    handlers["workspace/applyEdit"] = apply
    happen()
    return apply(...)
  end
end

return M
