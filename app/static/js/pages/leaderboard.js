import { heading } from "../ui/parts.js";

export const leaderboardPage = () => heading("leaderboard");
