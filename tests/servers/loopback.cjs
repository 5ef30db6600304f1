// A Node preload for servers that would listen on every interface: binds them to a free loopback port,
// prints their URL, and ends them when stdin closes.

const { Server } = require("node:net");

const listen = Server.prototype.listen;

/** @param {unknown[]} options */
Server.prototype.listen = function (...options) {
  this.once("listening", () => console.log(`http://127.0.0.1:${this.address().port}/mcp`));
  return listen.call(this, 0, "127.0.0.1", ...options.filter((option) => typeof option === "function"));
};

process.stdin.on("end", () => process.exit()).resume();
