import { heading } from "../ui/parts.js";

export const calibrationPage = () => heading("calibration");
