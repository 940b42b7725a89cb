// Prints what the npm package w3gjs finds in a replay: node w3gjs.js PACKAGE REPLAY
const W3GReplay = require(process.argv[2]).default;

new W3GReplay().parse(process.argv[3]).then((game) => {
  console.log(JSON.stringify({
    // Computers have id 0.
    players: game.players.filter((player) => player.id !== 0).map((player) => player.name),
    chat: game.chat.map((line) => `${line.playerName}: ${line.message}`),
  }));
});
