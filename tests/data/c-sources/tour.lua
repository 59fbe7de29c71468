-- Visits most of the interpreter and its libraries. What it prints depends on no address or clock.

local function numbers()
  local edges = {0, -0.0, 1, -7, 2.5, -1e308, 5e-324, 2^53, 2^63, 1 / 0, math.maxinteger, math.mininteger}
  for _, a in ipairs(edges) do
    local row = {}
    for _, b in ipairs(edges) do
      for _, op in ipairs {
        function() return a + b, a - b, a * b, a / b, a ^ b, a < b, a <= b, a == b end,
        function() return a // b, a % b, math.fmod(a, b) end,
        function() return a & b, a | b, a ~ b, a << b, a >> b, math.ult(a, b) end,
      } do
        for _, x in ipairs {select(2, pcall(op))} do
          row[#row + 1] = x ~= x and "nan" or tostring(x):gsub(".*: ", "")
        end
      end
    end
    print(table.concat(row, " "))
    print(math.floor(a), math.ceil(a), math.tointeger(a), math.abs(a), math.modf(a))
  end
  print(("%a %.17g %e %5d %x %q"):format(0.1, math.sqrt(2), math.exp(10), -42, 255, 1 / 3))
  print(math.sin(1), math.atan(1, -2), math.log(1000, 10), tonumber("0x1.8p3"), tonumber("zz", 36), "10" + 0.5)
  math.randomseed(42)
  print(math.random(1000), math.random())
end

local function closures()
  local counters = {}
  for i = 1, 3 do
    local count = i
    counters[i] = {function() count = count * 2 end, function(...) return count + select("#", ...) end}
  end
  counters[2][1]()
  local function down(n, sum) if n == 0 then return sum end return down(n - 1, sum + n / 2) end
  print(counters[1][2](), counters[2][2](nil, nil), down(5000, 0))
  print(load(string.dump(function(x) return x * 1.5, "dumped" end))(3))
end

local function coroutines()
  local worker = coroutine.create(function(x)
    local closing <close> = setmetatable({}, {__close = function(_, why) print("closed", why) end})
    print(pcall(function() error({code = coroutine.yield(x + 1)}) end) == false)
    for word in coroutine.wrap(function() ("a bc def"):gsub("%a+", print) coroutine.yield("inner") end) do
      coroutine.yield(word)
    end
    error("worn out", 0)
  end)
  for i = 1, 4 do print(coroutine.status(worker), coroutine.resume(worker, i)) end
  print(coroutine.close(worker))
end

local function errors()
  local function reason(...) return (select(2, ...):gsub("^.*:%d+: ", "")) end
  print(reason(pcall(function() local t = {} return t.x.y end)))
  print(reason(pcall(string.rep)), reason(load("x = = 1")), reason(pcall(math.random, 2, 1)))
  print(xpcall(error, function(e) return e.code * 2 end, {code = 21}))
  local function nest() return ("x"):gsub(".", nest) end
  print(reason(pcall(nest)))
end

local function texts()
  print(("hello world"):find("o w"), ("f(a(b)c)d"):match("%b()"), ("abc"):gsub("%w", "%0%0"))
  print(string.unpack("<i3>dz", string.pack("<i3>dz", -70000, 1.25, "end")))
  print(utf8.char(955, 0x9f99), utf8.len("λ龙"), os.date("!%Y-%m-%d", 86400 * 365))
  local weak = setmetatable({}, {__mode = "v"})
  weak[1] = setmetatable({}, {__gc = function() print("collected") end})
  collectgarbage("generational")
  collectgarbage()
  collectgarbage("incremental")
  print(weak[1])
end

local function work(round)
  local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  local words, index, x, speed = {}, {}, 1.0, 0.0
  for i = 1, 500 do
    words[i] = ("%x"):format(i * 2654435761 % 65521 + round)
    index[words[i]] = i
  end
  table.sort(words)
  for _ = 1, 5000 do
    speed = speed - x * 0.01
    x = x + speed * 0.01
  end
  return size(tree(8)) + index[words[250]] + #table.concat(words):gsub("%d+", "") + x
end

for _, part in ipairs {numbers, closures, coroutines, errors, texts} do part() end
local total = 0
for round = 1, tonumber(ROUNDS or 1) do total = total + work(round) end
print(total)
