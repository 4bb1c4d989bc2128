-- The user's options, from setup() and vim.g.agentd.
local M = {}

---@class agentd.Options
---@field cmd? string|string[] The path of the binary, or the server's whole command.
---@field settings? table<string, any> The keys of agentd's settings file.
---@field autosave? boolean Save an edited buffer that had no unsaved changes. On by default.
---@field daemon? boolean Use the shared daemon, so that runs outlive Neovim.
---@field question_keys? boolean Map g1, g2, … to the choices while a question is open. On by default.

---@class agentd.ResolvedOptions
---@field cmd string[]
---@field settings table<string, any>
---@field autosave boolean
---@field daemon boolean
---@field question_keys boolean

---Where `:Agentd setup` builds the program. One on PATH comes first.
M.built = vim.fs.joinpath(vim.fn.stdpath("data"), "agentd", vim.fn.has("win32") == 1 and "agentd.exe" or "agentd")

---@type any
local from_setup = {}

local switch = {
  want = "true or false",
  fits = function(value)
    return type(value) == "boolean"
  end,
}

---@type table<string, { want: string, fits: fun(value: any): boolean }>
local known = {
  cmd = {
    want = "a path or a list of strings",
    fits = function(value)
      local words = type(value) == "string" and { value } or value
      return vim.islist(words)
        and #words > 0
        and vim.iter(words):all(function(word)
          return type(word) == "string"
        end)
    end,
  },
  settings = {
    want = "a table",
    fits = function(value)
      return type(value) == "table"
    end,
  },
  autosave = switch,
  daemon = switch,
  question_keys = switch,
}

---@param options agentd.Options
function M.set(options)
  from_setup = options
end

---Returns the options, with the default in place of any that is wrong.
---@return agentd.ResolvedOptions options
---@return string[] problems
function M.get()
  local program = vim.fn.executable(M.built) == 1 and vim.fn.executable("agentd") == 0 and M.built or "agentd"
  ---@type table<string, any>, string[]
  local options, problems = { cmd = program, settings = {}, autosave = true, daemon = false, question_keys = true }, {}
  for _, given in ipairs({ vim.g.agentd or {}, from_setup }) do
    if type(given) ~= "table" then
      table.insert(problems, "the options must be a table")
    else
      for name, value in pairs(given) do
        if not known[name] then
          local names = vim.fn.sort(vim.tbl_keys(known))
          table.insert(problems, ("there is no option %s; there are %s"):format(name, table.concat(names, ", ")))
        elseif not known[name].fits(value) then
          table.insert(problems, ("the option %s must be %s"):format(name, known[name].want))
        else
          options[name] = value
        end
      end
    end
  end
  options.cmd = type(options.cmd) == "string" and { vim.fs.normalize(options.cmd), "lsp" } or options.cmd
  if options.daemon and not vim.list_contains(options.cmd, "--daemon") then
    options.cmd = vim.list_extend(vim.list_slice(options.cmd), { "--daemon" })
  end
  return options, problems
end

return M
