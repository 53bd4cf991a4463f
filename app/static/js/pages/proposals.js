import { heading } from "../ui/parts.js";

export const proposalsPage = () => heading("proposals");
