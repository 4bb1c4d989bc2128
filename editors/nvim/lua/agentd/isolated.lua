-- What the user does with the copy of an isolated session.
local copies = require("agentd.copies")
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local roster = require("agentd.roster")
local runs = require("agentd.runs")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---@alias agentd.Isolated { session: string, title: string, copy: agentd.Copy }

---@param copy agentd.Copy?
---@return boolean
local function exists(copy)
  return copy ~= nil and copy.state ~= "discarded"
end

---Calls back with the panel's session if that has a copy. Any other the user has to pick, and
---it becomes the panel's, so that an undo or a reply after this command goes to it too.
---@param client vim.lsp.Client
---@param prompt string
---@param use fun(target: agentd.Isolated)
local function with_target(client, prompt, use)
  local view = session.view()
  if view and view.root == client.root_dir and exists(view.status.copy) then
    return use({ session = view.session, title = view.status.title or "", copy = view.status.copy })
  end
  runs.fetch(client, function(listed)
    local with_copies = vim.tbl_filter(function(summary)
      return exists(summary.copy)
    end, listed)
    if not with_copies[1] then
      return notice.info("no session has a copy that is not applied")
    end
    roster.pick(prompt, with_copies, function(picked)
      session.load(client, picked.session)
      use({ session = picked.session, title = picked.title, copy = picked.copy })
    end)
  end)
end

---@param client vim.lsp.Client
function M.diff(client)
  with_target(client, "Show the diff of", function(target)
    server.execute(client, "agentd.diff", { session = target.session }, function(result)
      if (result.diff or "") == "" then
        return notice.info(result.text or "the copy has nothing to apply")
      end
      require("agentd.page").show({
        name = "diff",
        text = text.join("\n\n", result.text, result.diff),
        filetype = "diff",
        bar = "What :Agentd apply would bring. q closes",
        root = client.root_dir,
        focus = vim.api.nvim_get_mode().mode == "n",
      })
    end)
  end)
end

---Returns the ways to apply, beside the plain one.
---@return string[]
function M.ways()
  return { "branch", "markers" }
end

---@param words string? The way, which may have the dashes that it has in a terminal.
---@return { branch?: string, markers?: boolean }? how None if the words are no way.
local function read_way(words)
  local way, name = (words or ""):match("^%-?%-?(%S*)%s*(%S*)$")
  if way == "branch" and name ~= "" then
    return { branch = name }
  elseif way == "markers" and name == "" then
    return { markers = true }
  elseif not words then
    return {}
  end
end

---@param client vim.lsp.Client
---@param words string?
function M.apply(client, words)
  local how = read_way(words)
  if not how then
    return notice.warn("use it as :Agentd apply [branch NAME|markers]")
  end
  with_target(client, "Apply the copy of", function(target)
    local before = session.view()
    local rows_before = before and #before.rows
    local argument = { session = target.session, branch = how.branch, markers = how.markers }
    server.execute(client, "agentd.apply", argument, function(result)
      require("agentd.disk").refresh_all(client)
      local view = panel.shows(target.session) and session.view()
      if view and #view.rows ~= rows_before then -- a new row says it
        return
      elseif not result.conflicts[1] then
        notice.info(result.text)
      elseif how.markers then
        notice.pin(result.text)
      else
        local advice = "Resolve with agent: :Agentd resolve. By hand: :Agentd apply markers"
        notice.until_next_run(client.root_dir, result.text .. "\n" .. advice, vim.log.levels.WARN, true)
      end
    end)
  end)
end

---@param client vim.lsp.Client
function M.resolve(client)
  with_target(client, "Resolve with agent", function(target)
    server.execute(client, "agentd.resolve", { session = target.session })
  end)
end

---@param client vim.lsp.Client
---@param id string
local function remove(client, id)
  server.execute(client, "agentd.discard", { session = id }, function(result)
    if not panel.shows(id) then -- there it is a row
      notice.info(result.text)
    end
  end)
end

---@param client vim.lsp.Client
function M.discard(client)
  with_target(client, "Discard the copy of", function(target)
    if not copies.is_pending(target.copy) then
      return remove(client, target.session)
    end
    local yes = "Discard it · this cannot be undone"
    local title = text.brief(target.title, math.max(vim.o.columns - 44, 10))
    vim.cmd.redraw()
    vim.ui.select({ "Keep it", yes }, {
      prompt = ("The copy of “%s” has not been applied"):format(title),
      kind = "agentd",
    }, function(choice)
      if choice == yes then
        remove(client, target.session)
      end
    end)
  end)
end

return M
