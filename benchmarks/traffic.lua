-- The requests that wrk sends. Its arguments are a kind, and a folder with `users` and `items`:
-- files of ids, one to a line, each as a JSON text and then as part of a URL.

local JSON = { ["Content-Type"] = "application/json" }
local kind, users, items

local function read_ids(path)
  local ids = {}
  for line in io.lines(path) do
    local json, url = line:match("(.*) (%S+)")
    ids[#ids + 1] = { json = json, url = url }
  end
  return ids
end

local function any(ids) return ids[math.random(#ids)] end

local function rating()
  local row = '{"user":%s,"item":%s,"rating":%d}'
  return row:format(any(users).json, any(items).json, math.random(1, 5))
end

local function get(path, ...) return wrk.format("GET", path:format(...)) end

local KINDS = {
  empty = function() return get("/health/ready") end,
  predict = function() return get("/v1/predict?user=%s&item=%s", any(users).url, any(items).url) end,
  recommend = function() return get("/v1/recommend?user=%s", any(users).url) end,
  unknown = function()
    local path = math.random(2) == 1 and "/v1/predict?user=u%d&item=i%d" or "/v1/recommend?user=u%d&exclude=i%d"
    return get(path, math.random(2 ^ 30), math.random(2 ^ 30))
  end,
  write = function() return wrk.format("POST", "/v1/ratings", JSON, rating()) end,
  lists = function()
    local rows = {}
    for row = 1, 1000 do rows[row] = rating() end
    return wrk.format("POST", "/v1/ratings", JSON, "[" .. table.concat(rows, ",") .. "]")
  end,
}

function init(arguments)
  math.randomseed(os.time()) -- A second run with the same ratings would be mere retries.
  kind = KINDS[arguments[1]]
  users, items = read_ids(arguments[2] .. "/users"), read_ids(arguments[2] .. "/items")
end

function request() return kind() end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, failed, summary.duration / 1e6, latency:percentile(99) / 1e6)
end
