-- Neovim's own diff view, between a file without the agent's changes and the file as it is.
local server = require("agentd.client")
local window = require("agentd.window")

local M = {}

---@type { file: integer, original: integer }?
local open

---@param buf integer
---@param use fun(lines: string[], root: string)
local function fetch(buf, use)
  require("agentd.review").with_server(buf, function(client)
    server.execute(client, "agentd.original", { uri = vim.uri_from_bufnr(buf) }, function(original)
      local ending = vim.bo[buf].fileformat == "dos" and "\r?\n" or "\n"
      use(vim.split(original.text:gsub(ending .. "$", ""), ending), client.root_dir)
    end)
  end)
end

---Brings the left side up to date, after a hunk was kept or the user has typed.
---@param buf integer
function M.update(buf)
  local view = open
  if view and view.file == buf then
    fetch(buf, function(lines)
      if open == view then
        window.fill(view.original, 0, lines)
      end
    end)
  end
end

---Opens the view in a tab page of its own.
---@param call agentd.Call
function M.show(call)
  local file = call.buf
  if not require("agentd.review").has_changes(file) then
    return require("agentd.notice").info("this buffer has no change to review")
  end
  fetch(file, function(lines, root)
    local original = window.scratch("original", "wipe")
    local view = { file = file, original = original }
    window.fill(original, 0, lines)
    vim.b[original].agentd_root = root
    vim.bo[original].filetype, vim.bo[original].tabstop = vim.bo[file].filetype, vim.bo[file].tabstop
    vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = original, nowait = true, desc = "Close" })

    vim.cmd("tab sbuffer " .. file)
    local right = vim.api.nvim_get_current_win()
    vim.api.nvim_win_call(vim.api.nvim_open_win(original, false, { split = "left" }), vim.cmd.diffthis)
    vim.cmd.diffthis()
    open = view
    require("agentd.review").draw(file)

    -- Closing either side closes the other.
    vim.api.nvim_create_autocmd("WinClosed", {
      pattern = { tostring(right), tostring(window.of(original)) },
      group = vim.api.nvim_create_augroup("agentd.diff", {}),
      callback = vim.schedule_wrap(function()
        open = open ~= view and open or nil
        pcall(vim.api.nvim_buf_delete, original, { force = true })
        pcall(vim.fn.win_execute, right, "diffoff | close")
        if vim.api.nvim_buf_is_loaded(file) then
          require("agentd.review").draw(file)
        end
      end),
    })
  end)
end

return M
